#include "isa/analysis/pressure.hpp"

#include <algorithm>

// An estimate: a value is taken to be live from its definition to its last use in block order, and through
// each loop that uses it without defining it.

namespace lockstep::isa {
namespace {

/// No host divides vectors of 64-bit integers.
constexpr unsigned kStepsOfLongDivision = 16;
constexpr unsigned kNarrowestLane = 4;

/// Positions count the instructions of the whole function, in block order.
struct Lifetime {
  uint32_t first = 0;
  uint32_t end = 0;
  bool is_busy = false;  ///< Defined or used in one of the most deeply nested blocks.
};

class Gauge {
 public:
  Gauge(const Function& function, const Shapes& shapes)
      : function_(function),
        shapes_(shapes),
        flow_(function),
        home_(defining_blocks(function)),
        start_(function.blocks.size() + 1),
        depth_(function.blocks.size()),
        lifetimes_(function.values.size()) {
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
      start_[block + 1] = start_[block] + function.blocks[block].size();
      for (BlockId loop = flow_.loop[block]; loop != kNone; loop = flow_.outer_loop(loop)) ++depth_[block];
    }
    deepest_ = std::ranges::max(depth_);
  }

  Pressure measure() {
    Pressure pressure{.loop_depth = deepest_,
                      .diverges = !std::ranges::all_of(shapes_.waiting, &std::vector<BlockId>::empty)};
    for (BlockId block = 0; block < function_.blocks.size(); ++block) {
      uint32_t position = start_[block];
      for (const Value value : function_.blocks[block]) {
        pressure.vector_steps += vector_steps(value);
        note_lifetimes(value, block, position++);
      }
    }
    pressure.live_bytes = most_live_bytes();
    return pressure;
  }

 private:
  unsigned vector_steps(Value value) const {
    const Instruction& instruction = function_[value];
    if (shapes_.of[value].run > 1 || instruction.type == Type::Void) return 0;
    return has_trait(instruction.op, Costly) && instruction.type == Type::I64 ? kStepsOfLongDivision : 1;
  }

  void note_lifetimes(Value value, BlockId block, uint32_t position) {
    const Instruction& instruction = function_[value];
    lifetimes_[value].first = instruction.op == Op::Capture ? start_[flow_.loop[block]] : position;
    lifetimes_[value].is_busy |= depth_[block] == deepest_;
    for (size_t index = 0; index < instruction.operands.size(); ++index) {
      const Value operand = instruction.operands[index];
      if (home_[operand] == kNone) continue;
      const BlockId user = instruction.op == Op::Phi ? instruction.blocks[index] : block;
      uint32_t end = instruction.op == Op::Phi ? start_[user + 1] - 1 : position;
      for (BlockId loop = flow_.loop[user]; loop != kNone && !flow_.in_loop(loop, home_[operand]);
           loop = flow_.outer_loop(loop)) {
        end = start_[flow_.latch[loop] + 1];
      }
      lifetimes_[operand].end = std::max(lifetimes_[operand].end, end);
      lifetimes_[operand].is_busy |= depth_[user] == deepest_;
    }
  }

  /// Offsets are folded into addresses, and bools live in mask registers.
  bool needs_vector_register(Value value) const {
    const Instruction& instruction = function_[value];
    const Op op = instruction.op;
    const auto is_wide_phi = [&](Value operand) {
      return function_[operand].op == Op::Phi && function_[operand].type == Type::I64;
    };
    const bool is_offset = instruction.type == Type::I64 &&
                           (is_extension(op) || op == Op::Mul || op == Op::Add) &&
                           std::ranges::none_of(instruction.operands, is_wide_phi);
    return shapes_.of[value].run == 1 && instruction.type != Type::Bool && !is_offset;
  }

  unsigned most_live_bytes() const {
    std::vector<int> change(start_.back() + 1);
    for (Value value = 0; value < lifetimes_.size(); ++value) {
      const auto [first, end, is_busy] = lifetimes_[value];
      if (!is_busy || end <= first || !needs_vector_register(value)) continue;
      const int bytes = std::max(kNarrowestLane, byte_size(function_[value].type));
      change[first] += bytes;
      change[end] -= bytes;
    }
    int live = 0;
    int most = 0;
    for (BlockId block = 0; block < function_.blocks.size(); ++block) {
      for (uint32_t position = start_[block]; position < start_[block + 1]; ++position) {
        live += change[position];
        if (depth_[block] == deepest_) most = std::max(most, live);
      }
    }
    return most;
  }

  const Function& function_;
  const Shapes& shapes_;
  ControlFlow flow_;
  std::vector<BlockId> home_;
  std::vector<uint32_t> start_;  // By block: the position of its first instruction.
  std::vector<unsigned> depth_;  // By block: the loops around it.
  unsigned deepest_ = 0;
  std::vector<Lifetime> lifetimes_;
};

}  // namespace

Pressure measure_pressure(const Function& function, const Shapes& shapes) {
  return Gauge(function, shapes).measure();
}

}  // namespace lockstep::isa
