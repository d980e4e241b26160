#include "isa/analysis/accumulators.hpp"

#include <algorithm>

#include "isa/analysis/instructions.hpp"

namespace lockstep::isa {

std::vector<Accumulator> find_accumulators(const Module& module) {
  // A pointer from memory or from an integer might lead to any buffer.
  const auto makes_pointers = [](const Function& function) {
    return any_instruction(function, [](const Instruction& instruction) {
      return instruction.type == Type::Ptr && (instruction.op == Op::Load || instruction.op == Op::IntToPtr);
    });
  };
  if (std::ranges::any_of(module.functions, makes_pointers)) return {};

  const Function& kernel = module.functions[0];
  const std::vector<uint32_t> uses = count_uses(kernel);
  std::vector<std::optional<Accumulator>> found(kernel.parameters.size());
  std::vector<bool> has_other_use(kernel.parameters.size());
  for_each_instruction(kernel, [&](Value value, const Instruction& user) {
    if (user.op == Op::Offset) return;
    for (const Value operand : user.operands) {
      const Value pointer = without_offsets(kernel, operand);
      if (kernel[pointer].op != Op::Parameter || kernel[pointer].type != Type::Ptr) continue;
      const Access access = user.op == Op::Atomic ? user.as<Access>() : Access{};
      const bool accumulates = user.op == Op::Atomic && uses[value] == 0 && is_integer(user.type) &&
                               access.space != Space::Local &&
                               (access.combine == Op::Sub || has_trait(access.combine, Commutative));
      const Accumulator use{pointer, access.combine == Op::Sub ? Op::Add : access.combine, user.type};
      const Accumulator first = found[pointer].value_or(use);
      if (!accumulates || first.combine != use.combine || first.type != use.type)
        has_other_use[pointer] = true;
      found[pointer] = first;
    }
  });
  std::vector<Accumulator> accumulators;
  for (size_t index = 0; index < found.size(); ++index) {
    if (found[index] && !has_other_use[index]) accumulators.push_back(*found[index]);
  }
  return accumulators;
}

}  // namespace lockstep::isa
