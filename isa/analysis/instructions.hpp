#pragma once

#include <span>
#include <vector>

#include "isa/module.hpp"

// Small questions about a function's instructions.

namespace lockstep::isa {

/// The operand that a phi takes from a block.
Value incoming(const Instruction& phi, BlockId from);

/// The phis at the start of a block.
std::span<const Value> phis_of(const Function& function, BlockId block);

/// Calls `visit(value, instruction)` for each instruction, in order.
template <class AnyFunction, class Visit>
void for_each_instruction(AnyFunction& function, Visit visit) {
  for (const Block& block : function.blocks) {
    for (const Value value : block) visit(value, function[value]);
  }
}

template <class Test>
bool any_instruction(const Function& function, Test test) {
  bool found = false;
  for_each_instruction(function,
                       [&](Value, const Instruction& instruction) { found = found || test(instruction); });
  return found;
}

inline bool contains(const Function& function, Op op) {
  return any_instruction(function, [&](const Instruction& instruction) { return instruction.op == op; });
}

/// How many operands name each value.
std::vector<uint32_t> count_uses(const Function& function);

/// The bool whose opposite this value is, or kNone. An `xor` with false is not one, and can be met between
/// passes, where its operand has just become a constant.
Value negated_bool(const Function& function, Value value);

/// The pointer from which a chain of offsets starts.
Value without_offsets(const Function& function, Value pointer);

}  // namespace lockstep::isa
