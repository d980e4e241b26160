#include <algorithm>

#include "isa/error.hpp"
#include "isa/lowering/steps.hpp"
#include "isa/passes/edit.hpp"

namespace lockstep::isa {
namespace {

struct Pointer {
  std::array<Value, 3> parts;    // Base, size and offset.
  Space space = Space::Generic;  // Where it certainly points, if that is plain.
  uint32_t allocation = 0;       // As in Access: one more than the input that leads to it.
  Value base() const { return parts[0]; }
  Value size() const { return parts[1]; }
  Value offset() const { return parts[2]; }
};

std::vector<Type> without_pointers(std::span<const Type> types) {
  std::vector<Type> result;
  for (const Type type : types)
    result.insert(result.end(), type == Type::Ptr ? 3 : 1, type == Type::Ptr ? Type::I64 : type);
  return result;
}

Op bounded_form(Op op) {
  return op == Op::Load ? Op::Read : op == Op::Store ? Op::Write : op == Op::Atomic ? Op::Modify : Op::Swap;
}

class PointerLowering {
 public:
  PointerLowering(const Module& module, const Function& source, const Lowering& lowering)
      : module_(module),
        source_(source),
        lowering_(lowering),
        is_kernel_(&source == module.functions.data()),
        function_(source.name, is_kernel_ ? std::vector<Type>{} : without_pointers(source.parameters),
                  without_pointers(source.results)),
        b_(function_) {}

  Function run() {
    Cloner cloner(function_, source_);
    function_.add_block();  // It starts with the inputs that stand for pointer arguments.
    Value next = 0;
    for (Value index = 0; index < source_.parameters.size(); ++index) {
      if (source_.parameters[index] != Type::Ptr) {
        cloner.values[index] = next++;
        continue;
      }
      cloner.values[index] = function_.add(source_[index]);
      pointers_[cloner.values[index]] = is_kernel_ ? argument(index) : Pointer{{next, next + 1, next + 2}};
      next += 3;
    }
    cloner.clone_body();
    b_.run([&](Value value, Instruction& instruction) { return visit(value, instruction); });
    for (const Value phi : phis_) {
      for (const Value operand : function_[phi].operands) {
        for (size_t part = 0; part < 3; ++part)
          function_[of(phi).parts[part]].operands.push_back(of(operand).parts[part]);
      }
    }
    return std::move(function_);
  }

 private:
  Value input(uint32_t index) { return lowering_.input(b_, index); }
  Value in_local_memory(uint64_t offset) {
    return b_.with_constant(Op::Add, input(input::LocalMemory), offset);
  }

  Pointer argument(uint32_t index) {
    const uint32_t word = input::argument(index);
    if (!lowering_.kernel.is_local_argument[index]) {
      const uint32_t allocation = (lowering_.target.arguments_overlap ? input::argument(0) : word) + 1;
      const bool is_copy =
          lowering_.target.copies_accumulators &&
          std::ranges::count(lowering_.kernel.accumulators, index, &Accumulator::parameter) != 0;
      return {{input(word), input(word + 1), input(word + 2)},
              is_copy ? Space::Private : Space::Global,
              allocation};
    }
    const Value first = in_local_memory(lowering_.layout.local_bytes);
    return {{b_.binary(Op::Add, first, input(word)), input(word + 1), b_.i64(0)},
            Space::Local,
            input::LocalMemory + 1};
  }

  Pointer global(uint32_t index) {
    const Value size = b_.i64(module_.globals[index].size);
    for (const MemoryLayout::Local& local : lowering_.layout.locals) {
      if (local.global == index)
        return {{in_local_memory(local.offset), size, b_.i64(0)}, Space::Local, input::LocalMemory + 1};
    }
    const uint32_t word = input::global(index, lowering_.kernel.is_local_argument.size());
    return {{input(word), size, b_.i64(0)}, module_.globals[index].space, word + 1};
  }

  Pointer look_up(Value address) {
    const Value base = b_.emit(Op::Host, Type::I64, {address}, encode(Service::AllocationBase));
    const Value size = b_.emit(Op::Host, Type::I64, {base}, encode(Service::AllocationSize));
    return {{base, size, b_.binary(Op::Sub, address, base)}};
  }

  Pointer of(Value value) {
    return function_[value].op == Op::Constant ? Pointer{{b_.i64(0), b_.i64(0), b_.i64(0)}}
                                               : pointers_.at(value);
  }

  Value address(Value value) { return b_.binary(Op::Add, of(value).base(), of(value).offset()); }

  Value remaining(const Pointer& pointer) {
    const Value size = pointer.size();
    return b_.binary(Op::Sub, size, b_.binary(Op::UMin, pointer.offset(), size));
  }

  Value space_of(Value value) {
    const auto number = [&](Space space) { return b_.i64(static_cast<uint64_t>(space)); };
    if (of(value).space == Space::Private || of(value).space == Space::Local) return number(of(value).space);
    const auto lies_in = [&](uint32_t start, uint32_t bytes) {
      const Value distance = b_.binary(Op::Sub, of(value).base(), input(start));
      return b_.binary(Op::ULt, distance, input(bytes));
    };
    const Value shared = b_.select(lies_in(input::LocalMemory, input::LocalBytes), number(Space::Local),
                                   number(Space::Global));
    return b_.select(lies_in(input::PrivateMemory, input::PrivateBytes), number(Space::Private), shared);
  }

  template <class MakePart>
  Pointer from_parts(MakePart make) {
    return {{make(0), make(1), make(2)}};
  }

  Value result(const Instruction& instruction, Type type, size_t part) {
    const Function& callee = module_.functions[function_[instruction.operands[0]].immediate];
    const size_t first = without_pointers(std::span(callee.results).first(instruction.immediate)).size();
    return b_.emit(Op::Result, type, instruction.operands, first + part);
  }

  Value access(const Instruction& instruction) {
    const Pointer pointer = of(instruction.operands[0]);
    std::vector<Value> operands(pointer.parts.begin(), pointer.parts.end());
    for (const Value operand : std::span(instruction.operands).subspan(1)) {
      operands.push_back(b_.type_of(operand) == Type::Ptr ? address(operand) : operand);
    }
    auto access = instruction.as<Access>();
    if (pointer.space != Space::Generic) access.space = pointer.space;
    access.allocation = pointer.allocation;
    const Type type = instruction.type == Type::Ptr ? Type::I64 : instruction.type;
    return b_.emit(bounded_form(instruction.op), type, std::move(operands), encode(access));
  }

  Pointer make_pointer(Value value, const Instruction& instruction) {
    const std::vector<Value>& operands = instruction.operands;
    switch (instruction.op) {
      case Op::Global: return global(instruction.immediate);
      case Op::IntToPtr: return look_up(operands[0]);
      case Op::Load: return look_up(access(instruction));
      case Op::Result: return from_parts([&](size_t part) { return result(instruction, Type::I64, part); });
      case Op::Select:
        return from_parts([&](size_t part) {
          return b_.select(operands[0], of(operands[1]).parts[part], of(operands[2]).parts[part]);
        });
      case Op::Phi:
        phis_.push_back(value);
        return from_parts([&](size_t) {
          const Value phi = b_.emit(Op::Phi, Type::I64);
          function_[phi].blocks = instruction.blocks;
          return phi;
        });
      case Op::Variable: {
        const Value variable = b_.emit(Op::Variable, Type::Ptr, {}, instruction.immediate);
        return {
            {b_.emit(Op::PtrToInt, Type::I64, {variable}), b_.i64(instruction.as<Extent>().size), b_.i64(0)},
            Space::Private,
            input::PrivateMemory + 1};
      }
      case Op::Offset: {
        Pointer moved = of(operands[0]);
        moved.parts[2] = b_.binary(Op::Add, moved.offset(), operands[1]);
        return moved;
      }
      default: throw InternalError("an operation gives a pointer that cannot be lowered");
    }
  }

  Value visit(Value value, Instruction& instruction) {
    if (instruction.type == Type::Ptr) {
      const Pointer pointer = make_pointer(value, instruction);
      pointers_[value] = pointer;
      return kNone;
    }
    if (has_trait(instruction.op, Memory)) return access(instruction);
    if (instruction.op == Op::PtrToInt) return address(instruction.operands[0]);
    if (instruction.op == Op::SpaceOf) return space_of(instruction.operands[0]);
    if (instruction.op == Op::Remaining) return remaining(of(instruction.operands[0]));
    if (instruction.op == Op::Result) return result(instruction, instruction.type, 0);
    if (instruction.op != Op::Call && instruction.op != Op::Return && instruction.op != Op::Observe)
      return value;
    for (const Value operand : std::exchange(instruction.operands, {})) {
      if (b_.type_of(operand) != Type::Ptr) {
        instruction.operands.push_back(operand);
        continue;
      }
      for (const Value part : of(operand).parts) instruction.operands.push_back(part);
    }
    return value;
  }

  const Module& module_;
  const Function& source_;
  const Lowering& lowering_;
  bool is_kernel_;
  Function function_;
  Rewriter b_;
  std::unordered_map<Value, Pointer> pointers_;
  std::vector<Value> phis_;
};

}  // namespace

void lower_pointers(Module& module, Lowering& lowering) {
  MemoryLayout& layout = lowering.layout;
  for (const uint32_t global : lowering.kernel.local_variables) {
    const uint64_t offset = align_up(layout.local_bytes, module.globals[global].alignment);
    layout.locals.push_back({global, offset});
    layout.local_bytes = align_up(offset + module.globals[global].size + 1, kLocalAlignment);
  }
  std::vector<Function> lowered;
  lowered.reserve(module.functions.size());
  for (const Function& function : module.functions)
    lowered.push_back(PointerLowering(module, function, lowering).run());
  module.functions = std::move(lowered);
}

}  // namespace lockstep::isa
