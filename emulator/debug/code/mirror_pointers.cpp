#include <map>
#include <set>

#include "emulator/debug/code/instrument.hpp"
#include "isa/passes/edit.hpp"

namespace lockstep::debug {
namespace {

using isa::Instruction;
using isa::Op;
using isa::Type;
using isa::Value;

/// The variables that are shown to the debugger, and are otherwise only loaded and stored as one pointer.
std::set<Value> find_pointer_variables(const isa::Function& function) {
  std::set<Value> shown;
  std::set<Value> unfit;
  isa::for_each_instruction(function, [&](Value, const Instruction& user) {
    for (size_t index = 0; index < user.operands.size(); ++index) {
      const Value operand = user.operands[index];
      if (function[operand].op == Op::PtrToInt) {
        (user.op == Op::Observe ? shown : unfit).insert(function[operand].operands[0]);
      } else if (function[operand].op == Op::Variable && user.op != Op::PtrToInt && user.op != Op::Note) {
        const bool is_plain = index == 0 && (user.op == Op::Load || user.op == Op::Store);
        if (!is_plain || accessed_type(function, user) != Type::Ptr) unfit.insert(operand);
      }
    }
  });
  std::erase_if(shown,
                [&](Value value) { return function[value].op != Op::Variable || unfit.contains(value); });
  return shown;
}

}  // namespace

void mirror_pointers(isa::Function& function) {
  const std::set<Value> variables = find_pointer_variables(function);
  if (variables.empty()) return;
  isa::Rewriter b(function);
  std::map<Value, Value> twins;
  for (const Value variable : variables) twins[variable] = b.variable(function[variable].as<isa::Extent>());
  const isa::Access access{.space = isa::Space::Private};
  const auto address = [&](Value pointer) { return b.emit(Op::PtrToInt, Type::I64, {pointer}); };
  b.run([&](Value value, Instruction& instruction) {
    const auto twin = instruction.operands.empty() ? twins.end() : twins.find(instruction.operands[0]);
    if (twin == twins.end() || instruction.op == Op::Note) return value;
    if (instruction.op == Op::PtrToInt) return address(twin->second);
    if (instruction.op == Op::Store) {
      b.store(twin->second, address(instruction.operands[1]), access);
      return value;
    }
    const Value pointer = b.load(Type::Ptr, twin->first, access);
    const Value shown = b.load(Type::I64, twin->second, access);
    const auto as_set = [&] { return std::vector{b.emit(Op::IntToPtr, Type::Ptr, {shown})}; };
    return b.when(b.binary(Op::Ne, shown, address(pointer)), as_set, std::array{pointer})[0];
  });
}

}  // namespace lockstep::debug
