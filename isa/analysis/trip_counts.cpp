#include "isa/analysis/trip_counts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "isa/analysis/instructions.hpp"

namespace lockstep::isa {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();

/// Such a bound says only that the counter is compared with something unknown.
bool is_limit_of_a_type(int64_t bound) {
  return std::ranges::any_of(std::array<int64_t, 3>{INT32_MAX, UINT32_MAX, INT64_MAX},
                             [&](int64_t limit) { return bound == limit || bound == limit - 1; });
}

class Loops {
 public:
  Loops(const Function& function, const LeafRange& leaves)
      : flow(function), function_(function), ranges_(function, leaves) {}

  double most_trips(BlockId header, double if_unknown) {
    double trips = kEndless;
    for (const Value value : phis_of(function_, header)) {
      if (is_integer(function_[value].type)) trips = std::min(trips, trips_by_counter(value, header));
    }
    return trips == kEndless ? if_unknown : trips;
  }

  const ControlFlow flow;

 private:
  double trips_by_counter(Value counter, BlockId header) {
    const Instruction& phi = function_[counter];
    const BlockId latch = flow.latch[header];
    const Value next = incoming(phi, latch);
    const Instruction& update = function_[without_casts(next)];
    if (update.operands.size() != 2) return kEndless;
    const bool comes_first = without_casts(update.operands[0]) == counter;
    if (comes_first == (without_casts(update.operands[1]) == counter)) return kEndless;
    const Interval step = ranges_.at(update.operands[comes_first ? 1 : 0], latch);
    if (step.low <= 0 && step.high >= 0) return kEndless;
    if (!comes_first && update.op != Op::Add) return kEndless;

    switch (update.op) {
      case Op::Add:
      case Op::Sub: {
        const Interval range = ranges_.at(counter, latch);
        if (range == Interval::all(phi.type) || is_limit_of_a_type(range.high)) return kEndless;
        const double least_step = std::min(std::fabs(step.low), std::fabs(step.high));
        return (static_cast<double>(range.high) - range.low) / least_step + 1;
      }
      case Op::Mul:
      case Op::SDiv:
      case Op::UDiv:
      case Op::Shl:
      case Op::LShr:
      case Op::AShr:
        return decides_exit(counter, header) || decides_exit(next, header) ? bit_width(phi.type) : kEndless;
      default: return kEndless;
    }
  }

  /// An int that is stepped by a size_t is extended, and the sum truncated.
  Value without_casts(Value value) const {
    const Op op = function_[value].op;
    return op == Op::Trunc || is_extension(op) ? function_[value].operands[0] : value;
  }

  bool decides_exit(Value value, BlockId header) const {
    for (BlockId block = flow.latch[header]; flow.in_loop(header, block); block = flow.dominator[block]) {
      const Instruction& branch = function_.terminator(block);
      if (branch.op == Op::Branch && !flow.in_loop(header, std::ranges::max(branch.blocks)) &&
          std::ranges::count(function_[branch.operands[0]].operands, value) != 0)
        return true;
    }
    return false;
  }

  const Function& function_;
  Ranges ranges_;
};

double steps_of(const Function& function, std::span<const double> steps_by_callee, const LeafRange& leaves,
                double unknown_trips) {
  Loops loops(function, leaves);
  std::vector<double> runs(function.blocks.size());
  double total = 0;
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    const bool is_header = loops.flow.is_header(block);
    const BlockId around = is_header ? loops.flow.outer_loop(block) : loops.flow.loop[block];
    runs[block] =
        (around == kNone ? 1 : runs[around]) * (is_header ? loops.most_trips(block, unknown_trips) : 1);
    for (const Value value : function.blocks[block]) {
      const Instruction& instruction = function[value];
      total += runs[block] * (instruction.op == Op::Call ? steps_by_callee[instruction.immediate] : 1);
    }
  }
  return total;
}

}  // namespace

double most_steps(const Module& module, std::span<const uint64_t> arguments, const LeafRange& leaves,
                  double unknown_trips) {
  std::vector<double> steps(module.functions.size(), kEndless);
  for (size_t index = steps.size(); index-- > 1;)
    steps[index] = steps_of(module.functions[index], steps, leaves, unknown_trips);
  Function kernel = module.functions[0];
  for (Value parameter = 0; parameter < arguments.size(); ++parameter) {
    const Type type = kernel[parameter].type;
    if (is_integer(type)) kernel[parameter] = {Op::Constant, type, {}, arguments[parameter] & all_ones(type)};
  }
  return steps_of(kernel, steps, leaves, unknown_trips);
}

}  // namespace lockstep::isa
