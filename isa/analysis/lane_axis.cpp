#include "isa/analysis/lane_axis.hpp"

#include <algorithm>
#include <cmath>

#include "isa/analysis/control_flow.hpp"

namespace lockstep::isa {
namespace {

// Strides saturate here, and so do the unknown ones.
constexpr int64_t kFar = 1 << 20;
constexpr int64_t kLongestRecord = 32;
constexpr double kTripsPerLoop = 16;

/// Roughly how much a value rises from one work-item to the next along the axis.
int64_t stride_of(const Function& kernel, const Instruction& instruction, const std::vector<int64_t>& strides,
                  unsigned axis) {
  if (instruction.op == Op::Query) {
    const auto query = instruction.as<Query>();
    return (query.kind == Query::GlobalId || query.kind == Query::LocalId) && query.dimension == axis ? 1 : 0;
  }
  int64_t largest = 0;
  for (const Value operand : instruction.operands) largest = std::max(largest, strides[operand]);
  if (is_extension(instruction.op) || has_trait(instruction.op, Extreme)) return largest;
  switch (instruction.op) {
    case Op::Mul:
      return std::min<uint64_t>(
          kFar,
          largest * std::min<uint64_t>(kFar, kernel.constant_bits(instruction.operands[1]).value_or(kFar)));
    case Op::Add:
    case Op::Sub:
    case Op::Offset:
    case Op::Trunc:
    case Op::Phi: return largest;
    case Op::Select: return std::max(strides[instruction.operands[1]], strides[instruction.operands[2]]);
    default: return largest == 0 ? 0 : kFar;
  }
}

/// The weight of the accesses that would be gathers or scatters; infinite if the kernel ignores the axis.
double cost_along(const Function& kernel, const ControlFlow& flow, unsigned axis) {
  std::vector<int64_t> strides(kernel.values.size());
  double cost = 0;
  bool has_contiguous_access = false;
  for (BlockId block = 0; block < kernel.blocks.size(); ++block) {
    double weight = 1;
    for (BlockId loop = flow.loop[block]; loop != kNone; loop = flow.outer_loop(loop))
      weight *= kTripsPerLoop;
    for (const Value value : kernel.blocks[block]) {
      const Instruction& instruction = kernel[value];
      strides[value] = stride_of(kernel, instruction, strides, axis);
      if (!has_trait(instruction.op, Memory)) continue;
      const int64_t stride = strides[instruction.operands[0]];
      has_contiguous_access |= stride > 0 && stride <= kLongestRecord;
      if (stride > kLongestRecord) cost += weight;
    }
  }
  return has_contiguous_access || axis == 0 ? cost : INFINITY;
}

}  // namespace

unsigned choose_lane_axis(const Function& kernel) {
  const ControlFlow flow(kernel);
  // Another axis must be clearly better.
  const std::array costs = {cost_along(kernel, flow, 0) / 1.5, cost_along(kernel, flow, 1),
                            cost_along(kernel, flow, 2)};
  return std::ranges::min_element(costs) - costs.begin();
}

}  // namespace lockstep::isa
