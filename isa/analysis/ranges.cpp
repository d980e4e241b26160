#include "isa/analysis/ranges.hpp"

#include <span>
#include <utility>

#include "isa/analysis/instructions.hpp"

// Interval analysis with widening at loop headers, then narrowing (Cousot and Cousot, 1977). A value that
// was computed before a branch is computed again, a few levels deep, with what the branch has shown.

namespace lockstep::isa {
namespace {

// These bound the time that the analysis takes. Reaching one only loses precision.
constexpr unsigned kDepth = 8;
constexpr unsigned kMostSweeps = 12;
constexpr size_t kMostFactsTried = 16;

bool is_tracked(Type type) { return type == Type::Bool || is_integer(type); }

}  // namespace

Ranges::Ranges(const Function& function, LeafRange leaf_range)
    : function_(function),
      flow_(function),
      leaf_range_(std::move(leaf_range)),
      is_visited_(function.values.size()) {
  everywhere_.reserve(function.values.size());
  for (const Instruction& instruction : function.values) {
    const Type type = is_tracked(instruction.type) ? instruction.type : Type::I64;
    const int64_t value = type == Type::Bool ? instruction.immediate : to_signed(instruction.immediate, type);
    everywhere_.push_back(instruction.op == Op::Constant ? Interval{value, value} : Interval::all(type));
  }
  for (BlockId block = 1; block < function.blocks.size(); ++block) {
    const Instruction& branch = function.terminator(flow_.predecessors[block][0]);
    if (flow_.predecessors[block].size() != 1 || branch.op != Op::Branch) continue;
    note_condition(branch.operands[0], branch.blocks[0] == block, block, kDepth);
  }
  for (unsigned sweeps = 0; sweep(true); ++sweeps) {
    if (sweeps < kMostSweeps) continue;
    for (auto& [phi, range] : from_latch_) range = Interval::all(function[phi].type);
    break;
  }
  sweep(false);
}

void Ranges::note_condition(Value condition, bool is_true, BlockId block, unsigned depth) {
  const Instruction& test = function_[condition];
  if (depth == 0 || test.operands.size() != 2) return;
  Value a = test.operands[0];
  Value b = test.operands[1];
  if (negated_bool(function_, condition) != kNone) return note_condition(a, !is_true, block, depth - 1);
  if (test.op == (is_true ? Op::And : Op::Or)) {
    note_condition(a, is_true, block, depth - 1);
    note_condition(b, is_true, block, depth - 1);
  }
  if (info(test.op).signature != Signature::IntCompare) return;
  const bool is_equality = test.op == Op::Eq || test.op == Op::Ne;
  const bool is_signed = test.op == Op::SLt || test.op == Op::SLe;
  const bool is_strict = (test.op == Op::SLt || test.op == Op::ULt) == is_true;
  const auto equality = (test.op == Op::Eq) == is_true ? Fact::Equal : Fact::Unequal;
  if (!is_true) std::swap(a, b);
  const auto note = [&](Value value, Fact::Relation relation, Value other) {
    if (function_.constant_bits(value)) return;
    facts_[value].push_back({block, is_equality ? equality : relation, is_signed, is_strict, other});
  };
  note(a, Fact::Below, b);
  note(b, Fact::Above, a);
}

/// Whether some loop brings round a value that its header has not allowed for.
bool Ranges::sweep(bool may_widen) {
  bool is_unsettled = false;
  for (BlockId block = 0; block < function_.blocks.size(); ++block) {
    for (const Value value : function_.blocks[block]) {
      if (!is_tracked(function_[value].type)) continue;
      if (function_[value].op == Op::Phi) {
        update_phi(value, block, may_widen);
      } else {
        move_to(block);
        everywhere_[value] = compute(value, kDepth);
      }
    }
    const Instruction& terminator = function_.terminator(block);
    if (terminator.op == Op::Jump && terminator.blocks[0] <= block)
      is_unsettled |= go_round(terminator.blocks[0], block);
  }
  context_ = kNone;
  return is_unsettled;
}

void Ranges::update_phi(Value value, BlockId block, bool may_widen) {
  const Instruction& phi = function_[value];
  const bool is_first = !is_visited_[value];
  is_visited_[value] = true;
  std::optional<Interval> joined;
  for (size_t index = 0; index < phi.blocks.size(); ++index) {
    const BlockId from = phi.blocks[index];
    if (is_first && from >= block) continue;
    // What comes round the loop is as the last sweep left it.
    const Interval range = from >= block ? from_latch_[value] : at(phi.operands[index], from);
    joined = joined ? joined->join(range) : range;
  }
  Interval& range = everywhere_[value];
  if (is_first || !may_widen || !flow_.is_header(block)) {
    range = *joined;
  } else if (!joined->is_inside(range)) {
    const Interval all = Interval::all(phi.type);
    range = {joined->low < range.low ? (joined->is_natural() ? 0 : all.low) : range.low,
             joined->high > range.high ? all.high : range.high};
  }
  context_ = kNone;
}

/// Notes what a latch hands to its header's phis, and says whether any of it is outside their ranges.
bool Ranges::go_round(BlockId header, BlockId latch) {
  bool is_outside = false;
  for (const Value phi : phis_of(function_, header)) {
    if (!is_tracked(function_[phi].type)) continue;
    from_latch_[phi] = at(incoming(function_[phi], latch), latch);
    is_outside |= !from_latch_[phi].is_inside(everywhere_[phi]);
  }
  return is_outside;
}

void Ranges::move_to(BlockId block) {
  if (std::exchange(context_, block) != block) in_context_.clear();
}

Interval Ranges::at(Value value, BlockId block) {
  move_to(block);
  return in_context(value, kDepth);
}

Interval Ranges::in_context(Value value, unsigned depth) {
  Interval range = everywhere_[value];
  if (depth == 0 || range.low == range.high || !is_tracked(function_[value].type)) return range;
  if (const auto [known, is_new] = in_context_.try_emplace(value, range); !is_new) return known->second;
  if (has_trait(function_[value].op, Arithmetic)) range = range.meet(compute(value, depth - 1));
  in_context_[value] = range;
  if (const auto found = facts_.find(value); found != facts_.end()) {
    // The facts that hold here were noted at or before this block.
    const auto end = std::ranges::upper_bound(found->second, context_, {}, &Fact::block);
    const size_t count = std::min<size_t>(end - found->second.begin(), kMostFactsTried);
    for (const Fact& fact : std::span(end - count, end)) {
      if (flow_.dominates(fact.block, context_)) range = apply(fact, range, depth - 1);
    }
  }
  return in_context_[value] = on_steps(value, range);
}

/// A counter that starts at a constant and adds one, and does not wrap, takes only some of its range's
/// values.
Interval Ranges::on_steps(Value value, Interval range) const {
  const Instruction& phi = function_[value];
  if (phi.op != Op::Phi || phi.operands.size() != 2 || !everywhere_[value].is_natural()) return range;
  const size_t from_latch = phi.blocks[0] < phi.blocks[1] ? 1 : 0;
  const Instruction& next = function_[phi.operands[from_latch]];
  if (next.op != Op::Add || next.operands[0] != value) return range;
  const auto start = function_.constant_bits(phi.operands[1 - from_latch]);
  const int64_t step = to_signed(function_.constant_bits(next.operands[1]).value_or(0), phi.type);
  if (!start || step <= 1 || range.high < static_cast<int64_t>(*start)) return range;
  return range.meet({range.low, range.high - (range.high - static_cast<int64_t>(*start)) % step});
}

Interval Ranges::apply(const Fact& fact, Interval range, unsigned depth) {
  const Interval other = in_context(fact.other, depth);
  const int64_t gap = fact.is_strict ? 1 : 0;
  switch (fact.relation) {
    case Fact::Equal: return range.meet(other);
    case Fact::Unequal:
      if (other.low != other.high || range.low == range.high) return range;
      return {range.low + (range.low == other.low ? 1 : 0), range.high - (range.high == other.low ? 1 : 0)};
    case Fact::Below:
      if (other.high == INT64_MIN || !(fact.is_signed || other.is_natural())) return range;
      return range.meet({fact.is_signed ? INT64_MIN : 0, other.high - gap});
    case Fact::Above:
      if (other.low == INT64_MAX || !(fact.is_signed || (range.is_natural() && other.is_natural())))
        return range;
      return range.meet({other.low + gap, INT64_MAX});
  }
  return range;
}

bool Ranges::is_known_above(Value value, Value other) const {
  const auto found = facts_.find(value);
  return found != facts_.end() && std::ranges::any_of(found->second, [&](const Fact& fact) {
           return fact.relation == Fact::Above && fact.other == other &&
                  flow_.dominates(fact.block, context_);
         });
}

Interval Ranges::compute(Value value, unsigned depth) {
  const Instruction& instruction = function_[value];
  if (!has_trait(instruction.op, Arithmetic))
    return leaf_range_(instruction).value_or(Interval::all(instruction.type));
  std::array<Interval, 3> operands{};
  const size_t count = instruction.operands.size();
  for (size_t index = 0; index < count; ++index)
    operands[index] = in_context(instruction.operands[index], depth);
  const Type from = function_[instruction.operands[0]].type;
  const Interval range =
      evaluate_interval(instruction.op, instruction.type, from, std::span(operands).first(count));
  const bool is_gap = instruction.op == Op::Sub && operands[0].is_natural() && operands[1].is_natural() &&
                      is_known_above(instruction.operands[0], instruction.operands[1]);
  return is_gap ? range.meet({0, INT64_MAX}) : range;
}

}  // namespace lockstep::isa
