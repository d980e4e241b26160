#include "isa/analysis/instructions.hpp"

#include <algorithm>

#include "isa/error.hpp"

namespace lockstep::isa {

Value incoming(const Instruction& phi, BlockId from) {
  const auto found = std::ranges::find(phi.blocks, from);
  ensure(found != phi.blocks.end(), "a phi lacks one of its edges");
  return phi.operands[found - phi.blocks.begin()];
}

std::span<const Value> phis_of(const Function& function, BlockId block) {
  const Block& code = function.blocks[block];
  return {code.begin(),
          std::ranges::find_if(code, [&](Value value) { return function[value].op != Op::Phi; })};
}

std::vector<uint32_t> count_uses(const Function& function) {
  std::vector<uint32_t> uses(function.values.size());
  for_each_instruction(function, [&](Value, const Instruction& instruction) {
    for (const Value operand : instruction.operands) ++uses[operand];
  });
  return uses;
}

Value negated_bool(const Function& function, Value value) {
  const Instruction& instruction = function[value];
  const bool negates = instruction.op == Op::Xor && instruction.type == Type::Bool &&
                       function.constant_bits(instruction.operands[1]) == 1U;
  return negates ? instruction.operands[0] : kNone;
}

Value without_offsets(const Function& function, Value pointer) {
  while (function[pointer].op == Op::Offset) pointer = function[pointer].operands[0];
  return pointer;
}

}  // namespace lockstep::isa
