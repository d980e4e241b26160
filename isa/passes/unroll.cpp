#include <algorithm>

#include "isa/analysis/control_flow.hpp"
#include "isa/evaluate.hpp"
#include "isa/passes/demote.hpp"
#include "isa/passes/edit.hpp"
#include "isa/passes/passes.hpp"

namespace lockstep::isa {
namespace {

constexpr size_t kMostTrips = 128;
// The instructions that unrolling may add: to any loop, and to one that then keeps an array in registers.
constexpr size_t kCheap = 320;
constexpr size_t kWorthRegisters = 6000;
constexpr size_t kLargestPromotedArray = 1024;  // In bytes.
constexpr size_t kLargestFunction = 40000;

struct Loop {
  BlockId header;
  BlockId latch;
  size_t copies;
};

/// Runs the part of a loop that is computed from constants.
class Simulation {
 public:
  Simulation(const Function& function, const ControlFlow& flow, BlockId header)
      : function_(function), flow_(flow), header_(header) {}

  /// How many times the header runs at most, or 0 if that is unknown.
  size_t count_trips() {
    if (flow_.predecessors[header_].size() != 2) return 0;
    enter_from(flow_.predecessors[header_][0]);
    const BlockId latch = flow_.latch[header_];
    for (size_t trips = 1; trips <= kMostTrips + 1; ++trips) {
      bool has_known_exit = false;
      for (BlockId block = header_; block <= latch; ++block) {
        if (flow_.loop[block] != header_) continue;
        for (const Value value : function_.blocks[block]) compute(value);
        const Instruction& branch = function_.terminator(block);
        if (branch.op != Op::Branch || !flow_.dominates(block, latch)) continue;
        const auto condition = bits_of(branch.operands[0]);
        if (!condition) continue;
        has_known_exit = true;
        if (!reaches_latch(branch.blocks[*condition != 0 ? 0 : 1])) return trips;
      }
      // Whatever decides the first trip, a constant from the latch may rule out a second.
      if (!has_known_exit && trips > 1) break;
      enter_from(latch);
    }
    return 0;
  }

 private:
  bool reaches_latch(BlockId block) const {
    if (!flow_.in_loop(header_, block)) return false;
    // A block that ends in `break` is in the loop, but not on its cycle.
    const Instruction& terminator = function_.terminator(block);
    return std::ranges::any_of(terminator.blocks,
                               [&](BlockId target) { return flow_.in_loop(header_, target); });
  }

  std::optional<uint64_t> bits_of(Value value) const {
    const auto found = known_.find(value);
    return found != known_.end() ? found->second : function_.constant_bits(value);
  }

  void compute(Value value) {
    const Instruction& instruction = function_[value];
    if (!has_trait(instruction.op, Arithmetic)) return;
    std::array<uint64_t, 3> operands{};
    for (size_t index = 0; index < instruction.operands.size(); ++index) {
      const auto bits = bits_of(instruction.operands[index]);
      if (!bits) return;
      operands[index] = *bits;
    }
    known_[value] =
        evaluate(instruction.op, instruction.type, function_[instruction.operands[0]].type, operands);
  }

  void enter_from(BlockId from) {
    std::unordered_map<Value, uint64_t> next;
    for (const Value phi : phis_of(function_, header_)) {
      if (const auto bits = bits_of(incoming(function_[phi], from))) next[phi] = *bits;
    }
    known_ = std::move(next);
  }

  const Function& function_;
  const ControlFlow& flow_;
  BlockId header_;
  std::unordered_map<Value, uint64_t> known_;
};

/// The most instructions that unrolling this loop may add.
size_t budget_for(const Function& function, const ControlFlow& flow, BlockId header) {
  // Which values change with this loop's counters and with nothing else.
  std::unordered_map<Value, bool> follows_counter;
  for (const Value phi : phis_of(function, header)) {
    const Value start = incoming(function[phi], flow.predecessors[header][0]);
    follows_counter[phi] = function.constant_bits(start).has_value();
  }
  const auto follows = [&](Value value) { return follows_counter.contains(value) && follows_counter[value]; };
  size_t budget = kCheap;
  bool has_inner_loop = false;
  for (BlockId block = header; block <= flow.latch[header]; ++block) {
    has_inner_loop |= flow.loop[block] != header;
    for (const Value value : function.blocks[block]) {
      const Instruction& instruction = function[value];
      if (instruction.op == Op::Barrier) return 0;
      if (has_trait(instruction.op, Pure) && std::ranges::any_of(instruction.operands, follows)) {
        follows_counter[value] = true;
      }
      if (instruction.op != Op::Offset || !follows(value)) continue;
      const Instruction& base = function[instruction.operands[0]];
      if (base.op == Op::Variable && base.as<Extent>().size <= kLargestPromotedArray)
        budget = kWorthRegisters;
    }
  }
  return has_inner_loop && budget == kCheap ? 0 : budget;
}

/// The loops to unroll now: none holds another.
std::vector<Loop> choose_loops(const Function& function) {
  const ControlFlow flow(function);
  std::vector<Loop> loops;
  size_t total = function.instruction_count();
  for (BlockId header = function.blocks.size(); header-- > 0;) {
    if (!flow.is_header(header) || (!loops.empty() && flow.in_loop(header, loops.back().header))) continue;
    size_t size = 0;
    for (BlockId block = header; block <= flow.latch[header]; ++block) size += function.blocks[block].size();
    if (size > kWorthRegisters) continue;
    const size_t trips = Simulation(function, flow, header).count_trips();
    if (trips == 0) continue;
    // The counter, its test and the jumps fold away.
    constexpr size_t kOverhead = 5;
    const size_t growth = (trips - 1) * (size - std::min(size, kOverhead));
    if (trips > 2 && (growth > budget_for(function, flow, header) || total + growth > kLargestFunction))
      continue;
    total += growth;
    loops.push_back({header, flow.latch[header], trips});
  }
  std::ranges::reverse(loops);
  return loops;
}

}  // namespace

bool unroll_loops(Function& function) {
  const std::vector<Loop> loops = choose_loops(function);
  if (loops.empty()) return false;
  const size_t count = function.blocks.size();
  std::vector<bool> chosen(count);
  for (const Loop& loop : loops) {
    for (BlockId block = loop.header; block <= loop.latch; ++block) {
      chosen[block] = true;
      for (const BlockId target : function.terminator(block).blocks) chosen[target] = true;
    }
  }
  demote_to_variables(function, chosen);

  std::vector<BlockId> order;
  auto loop = loops.begin();
  for (BlockId block = 0; block < count; ++block) {
    order.push_back(block);
    if (loop == loops.end() || block != loop->latch) continue;
    BlockId last_latch = loop->latch;
    for (size_t copy = 1; copy < loop->copies; ++copy) {
      std::vector<std::pair<BlockId, BlockId>> pairs;
      for (BlockId original = loop->header; original <= loop->latch; ++original) {
        pairs.emplace_back(original, order.emplace_back(function.add_block()));
      }
      Cloner(function, function).clone(pairs);
      function.terminator(last_latch).blocks = {pairs.front().second};
      last_latch = pairs.back().second;
    }
    // Nothing reaches the last latch, as folding will find.
    function.terminator(last_latch) = {Op::Return};
    for (const Type type : function.results) {
      function.terminator(last_latch).operands.push_back(function.constant(type, 0));
    }
    ++loop;
  }
  reorder_blocks(function, order);
  return true;
}

}  // namespace lockstep::isa
