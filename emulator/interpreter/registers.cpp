#include "emulator/interpreter/registers.hpp"

#include <algorithm>
#include <limits>
#include <queue>

#include "isa/analysis/control_flow.hpp"
#include "isa/error.hpp"

// Linear scan (Poletto and Sarkar, 1999). Whatever the lanes do, a wave runs its blocks in rising order
// except at a loop's latch, so an interval of that order is a true lifetime even for lanes that are waiting.

namespace lockstep::interpreter {
namespace {

using isa::BlockId;
using isa::kNone;
using isa::Op;
using isa::Value;

/// An instruction at time t reads its operands at t, and writes its result at t + 1.
using Time = uint32_t;

struct Lifetime {
  Time start = 0;
  Time end = 0;
  /// The phi whose register this value is computed into, or kNone.
  Value host = kNone;
};

/// Only registers of one kind are shared: a handler that works in place relies on both having one layout.
/// There are bools, 32-bit lanes and 64-bit lanes, each for the first chunk or for all.
constexpr size_t kKinds = 6;

size_t kind_of(const Plan& plan, Value value) {
  const isa::Type type = plan.function()[value].type;
  const size_t words = type == isa::Type::Bool ? 0 : lane_bytes(type) / sizeof(uint32_t);
  return 2 * words + (plan.demand(value) == Demand::AllLanes ? 1 : 0);
}

class Lifetimes {
 public:
  explicit Lifetimes(const Plan& plan)
      : plan_(plan),
        function_(plan.function()),
        flow_(function_),
        home_(isa::defining_blocks(function_)),
        of_(function_.values.size()) {
    number_instructions();
    for_each_computed([&](Value value, Time time) { note_uses(value, time); });
    for_each_computed([&](Value value, Time) { merge_with_next_value(value); });
  }

  const Lifetime& operator[](Value value) const { return of_[value]; }

 private:
  template <class Visit>
  void for_each_computed(Visit visit) {
    Time time = 0;
    for (const isa::Block& block : function_.blocks) {
      for (const Value value : block) {
        time += 2;
        if (plan_.demand(value) != Demand::None) visit(value, time);
      }
    }
  }

  void number_instructions() {
    Time time = 0;
    for (const isa::Block& block : function_.blocks) {
      block_start_.push_back(time + 2);
      time += 2 * block.size();
      block_end_.push_back(time + 1);
    }
    for_each_computed([&](Value value, Time at) { of_[value] = {at + 1, at + 1}; });
  }

  /// The outermost loop that holds `inside` but not `outside`, or kNone.
  BlockId loop_between(BlockId inside, BlockId outside) const {
    BlockId found = kNone;
    for (BlockId loop = flow_.loop[inside]; loop != kNone && !flow_.in_loop(loop, outside);
         loop = flow_.outer_loop(loop))
      found = loop;
    return found;
  }

  /// What some lanes leave in a register on their way out of a loop must outlast the other lanes' trips.
  void keep_across_trips(Value value, BlockId writer, BlockId reader) {
    if (const BlockId loop = loop_between(writer, reader); loop != kNone)
      of_[value].start = std::min(of_[value].start, block_start_[loop]);
  }

  void note_use(Value value, BlockId block, Time time) {
    const BlockId loop = loop_between(block, home_[value]);
    of_[value].end = std::max(of_[value].end, loop == kNone ? time : block_end_[flow_.latch[loop]]);
    if (function_[value].op == Op::Capture) keep_across_trips(value, home_[value], block);
  }

  void note_uses(Value user, Time time) {
    const isa::Instruction& instruction = function_[user];
    plan_.for_each_input(user, [&](Value input, size_t position) {
      if (instruction.op != Op::Phi) {
        // A permutation cannot work in place.
        return note_use(input, home_[user], instruction.op == Op::Permute ? time + 1 : time);
      }
      // The moves on a block's edges all overlap in time.
      const BlockId source = instruction.blocks[position];
      note_use(input, source, block_end_[source]);
      of_[user].start = std::min(of_[user].start, block_end_[source]);
      keep_across_trips(user, source, home_[user]);
    });
  }

  /// A loop's phi is written again at the latch. If it is dead by the time its next value is computed, that
  /// value takes its place and the move is saved.
  void merge_with_next_value(Value phi) {
    const isa::Instruction& instruction = function_[phi];
    if (instruction.op != Op::Phi || !flow_.is_header(home_[phi])) return;
    const BlockId latch = flow_.latch[home_[phi]];
    const Value next =
        instruction.operands[std::ranges::find(instruction.blocks, latch) - instruction.blocks.begin()];
    const Op op = function_[next].op;
    if (of_[phi].end < of_[next].start && op != Op::Phi && op != Op::Capture && op != Op::LaneIndex &&
        of_[next].host == kNone && kind_of(plan_, next) == kind_of(plan_, phi)) {
      of_[next].host = phi;
      of_[phi].end = of_[next].end;
    }
    of_[phi].end = std::max(of_[phi].end, block_end_[latch]);
  }

  const Plan& plan_;
  const isa::Function& function_;
  isa::ControlFlow flow_;
  std::vector<BlockId> home_;
  std::vector<Time> block_start_, block_end_;
  std::vector<Lifetime> of_;
};

}  // namespace

uint32_t RegisterFile::reserve(size_t bytes) {
  const uint64_t offset = isa::align_up(size_, std::min(std::bit_ceil(bytes), alignof(Wave)));
  if (offset + bytes > std::numeric_limits<int32_t>::max())
    throw InputError("the kernel needs more than 2 GiB of registers");
  size_ = offset + bytes;
  return offset;
}

uint32_t RegisterFile::reserve(isa::Type type, Demand demand) {
  return reserve(type == isa::Type::Bool ? sizeof(LaneMask) : chunks(demand) * chunk_bytes(type));
}

std::vector<uint32_t> assign_registers(const Plan& plan, RegisterFile& file) {
  const isa::Function& function = plan.function();
  const Lifetimes lifetimes(plan);
  std::vector<std::pair<Time, Value>> by_start;
  for (Value value = 0; value < function.values.size(); ++value) {
    const isa::Instruction& instruction = function[value];
    if (plan.demand(value) != Demand::None && instruction.type != isa::Type::Void &&
        instruction.op != Op::Constant && instruction.op != Op::LaneIndex)
      by_start.emplace_back(lifetimes[value].start, value);
  }
  std::ranges::sort(by_start);

  std::vector<uint32_t> offsets(function.values.size());
  std::priority_queue<std::pair<Time, Value>, std::vector<std::pair<Time, Value>>, std::greater<>> by_end;
  // Stacks, as the register that was freed last is the likeliest to be in the cache.
  std::array<std::vector<uint32_t>, kKinds> unused;
  for (const auto& [start, value] : by_start) {
    if (const Value host = lifetimes[value].host; host != kNone) {
      offsets[value] = offsets[host];
      continue;
    }
    for (; !by_end.empty() && by_end.top().first < start; by_end.pop())
      unused[kind_of(plan, by_end.top().second)].push_back(offsets[by_end.top().second]);
    std::vector<uint32_t>& candidates = unused[kind_of(plan, value)];
    if (candidates.empty()) candidates.push_back(file.reserve(function[value].type, plan.demand(value)));
    offsets[value] = candidates.back();
    candidates.pop_back();
    by_end.emplace(lifetimes[value].end, value);
  }
  return offsets;
}

}  // namespace lockstep::interpreter
