#include "frontend/spirv/needless_copies.hpp"

#include <algorithm>

namespace lockstep::frontend::spirv {
namespace {

class Finder {
 public:
  Finder(const Unit& unit, const Function& function) : unit_(unit) {
    for (const Instruction& parameter : function.parameters) {
      if (unit.is_kernel(function.id()) && is_by_value(unit, function, parameter)) track(parameter);
    }
    const std::vector<uint32_t> order = reverse_postorder(function.blocks);
    // A phi may use a pointer before it is made, so uses are a pass of their own.
    for (const auto visit : {&Finder::note_pointer, &Finder::note_uses}) {
      for (const uint32_t index : order) {
        for (const Instruction& instruction : function.blocks[index].instructions)
          (this->*visit)(instruction);
      }
    }
  }

  NeedlessCopies result() const {
    NeedlessCopies needless;
    for (const auto& [id, memory] : memories_) {
      if (memory.may_change) continue;
      if (unit_.module.definition(id).op == OpFunctionParameter) {
        if (memory.fill == nullptr) needless.parameters.insert(id);
      } else if (memory.fill != nullptr && memory.is_indexed) {  // Other variables dissolve into constants.
        needless.variables[id] = without_cast((*memory.fill)[1]);
        needless.copies.insert(memory.fill);
      }
    }
    return needless;
  }

 private:
  struct Memory {
    const Instruction* fill = nullptr;
    bool may_change = false;
    bool is_indexed = false;  ///< At a position that is not constant.
  };

  void track(const Instruction& definition) { pointers_[definition.result] = &memories_[definition.result]; }

  Memory* target_of(Id pointer) const {
    return pointers_.contains(pointer) ? pointers_.at(pointer) : nullptr;
  }

  void give_up_on(Id pointer) {
    if (Memory* memory = target_of(pointer)) memory->may_change = true;
  }

  Id without_cast(Id pointer) const {
    const Instruction& definition = unit_.module.definition(pointer);
    return definition.op == OpBitcast ? definition[0] : pointer;
  }

  void note_pointer(const Instruction& instruction) {
    if (instruction.op == OpVariable) {
      track(instruction);
      if (instruction.size() > 1) note_fill(instruction.result, instruction);
      return;
    }
    const bool is_cast = (instruction.op == OpBitcast || instruction.op == OpPtrCastToGeneric) &&
                         unit_.types[instruction.type].kind == Type::Pointer;
    Memory* memory = is_cast || is_access_chain(instruction.op) ? target_of(instruction[0]) : nullptr;
    if (memory == nullptr) return;
    pointers_[instruction.result] = memory;
    memory->is_indexed |=
        !std::ranges::all_of(instruction.from(1), [&](Id index) { return unit_.is_constant(index); });
  }

  void note_uses(const Instruction& instruction) {
    if (pointers_.contains(instruction.result)) return;
    switch (instruction.op) {
      case OpLoad:
      case OpLifetimeStart:
      case OpLifetimeStop: return;
      case OpStore: note_fill(instruction[0], instruction); return give_up_on(instruction[1]);
      case OpCopyMemorySized: return note_copy(instruction);
      case OpFunctionCall: return note_call(instruction);
      default:
        // A literal that happens to equal an id only costs a copy.
        for (const Id operand : instruction.operands) give_up_on(operand);
    }
  }

  /// A shader has no constant memory, so each use of its tables stores one into a variable.
  void note_fill(Id target, const Instruction& store) {
    const bool is_fill = memories_.contains(target) && unit_.is_constant(store[1]) &&
                         unit_.types.of_value(store[1]).kind == Type::Array && unit_.module.is_shader;
    if (!is_fill || std::exchange(memories_[target].fill, &store) != nullptr) give_up_on(target);
  }

  void note_copy(const Instruction& copy) {
    Memory* memory = target_of(copy[0]);
    if (memory == nullptr) return;
    const Id target = without_cast(copy[0]);
    const isa::Global* source = unit_.global(without_cast(copy[1]));
    const bool is_fill = memories_.contains(target) && source != nullptr &&
                         source->space == isa::Space::Constant && unit_.integer(copy[2]) == source->size &&
                         unit_.types.of_value(target).pointee().size == source->size;
    if (!is_fill || std::exchange(memory->fill, &copy) != nullptr) memory->may_change = true;
  }

  void note_call(const Instruction& call) {
    const Function& callee = unit_.function(call[0]);
    for (size_t index = 0; index + 1 < call.size(); ++index) {
      const bool is_copied =
          index < callee.parameters.size() && is_by_value(unit_, callee, callee.parameters[index]);
      if (!is_copied) give_up_on(call[index + 1]);
    }
  }

  const Unit& unit_;
  std::unordered_map<Id, Memory> memories_;
  std::unordered_map<Id, Memory*> pointers_;
};

}  // namespace

NeedlessCopies find_needless_copies(const Unit& unit, const Function& function) {
  return Finder(unit, function).result();
}

bool is_by_value(const Unit& unit, const Function& function, const Instruction& parameter) {
  const Type& type = unit.types[parameter.type];
  if (type.kind != Type::Pointer) return false;
  return unit.module.has_attribute(parameter.result, spv::FunctionParameterAttribute::ByVal) ||
         (type.space == isa::Space::Private && unit.is_kernel(function.id()));
}

}  // namespace lockstep::frontend::spirv
