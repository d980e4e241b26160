#include <algorithm>

#include "isa/lowering/steps.hpp"
#include "isa/passes/demote.hpp"
#include "isa/passes/edit.hpp"

// A *walk* is a loop in which each lane steps through memory of its own, far from its neighbours', so that
// every access is a gather. Once several trips stand side by side, the JIT can fuse a lane's reads into one.

namespace lockstep::isa {
namespace {

constexpr int64_t kBytesPerTrip = 32;
constexpr int64_t kMostCopies = 16;
constexpr size_t kLargestBody = 64;
// Arithmetic that scalar code does in the time of one lane's share of a gather.
constexpr unsigned kStepsPerGather = 5;

/// A loop of two blocks: a header that tests `counter < end`, and a body.
struct Walk {
  BlockId header;
  int64_t step;
  int64_t copies;
};

class WalkFinder {
 public:
  WalkFinder(const Function& function, const Shapes& shapes)
      : function_(function), shapes_(shapes), flow_(function), home_(defining_blocks(function)) {}

  std::optional<Walk> find(BlockId header) {
    header_ = header;
    const BlockId body = header + 1;
    if (flow_.latch[header] != body || shapes_.loop_diverges[header] ||
        function_.blocks[body].size() > kLargestBody)
      return {};
    const Instruction& branch = function_.terminator(header);
    const auto is_repeatable = [&](Value value) {
      return has_trait(function_[value].op, Pure) || function_[value].op == Op::Phi;
    };
    const Block& code = function_.blocks[header];
    if (branch.op != Op::Branch || branch.blocks[0] != body ||
        !std::all_of(code.begin(), code.end() - 1, is_repeatable))
      return {};
    const Instruction& test = function_[branch.operands[0]];
    if ((test.op != Op::SLt && test.op != Op::ULt) || home_[branch.operands[0]] != header ||
        rise_of(test.operands[1]) != 0)
      return {};
    const int64_t step = rise_of(test.operands[0]).value_or(0);
    // A 64-bit counter is tested by its low half, where that is known to hold all of it.
    const Instruction& tested = function_[test.operands[0]];
    const Instruction& counter = tested.op == Op::Trunc ? function_[tested.operands[0]] : tested;
    if (step <= 0 || step > kBytesPerTrip || counter.op != Op::Phi || bit_width(tested.type) < 32) return {};

    for (const Value value : function_.blocks[body]) {
      const Instruction& read = function_[value];
      if (read.op != Op::Read || read.as<Access>().is_volatile) continue;
      if (walks_on(read))
        return Walk{header, step,
                    std::min(kBytesPerTrip / rise_of(read.operands[2]).value_or(1), kMostCopies)};
    }
    return {};
  }

  /// Whether the loop does little but take each lane through memory of its own, which scalar code does as
  /// well.
  bool only_walks(BlockId header) {
    header_ = header;
    if (!flow_.is_header(header)) return false;
    bool walks = false;
    unsigned gathers = 0;
    unsigned steps = 0;
    for (BlockId block = header; block <= flow_.latch[header]; ++block) {
      if (flow_.loop[block] != header) return false;
      for (const Value value : function_.blocks[block]) {
        const Instruction& instruction = function_[value];
        if (has_trait(instruction.op, Arithmetic) && instruction.type != Type::I64) ++steps;
        if (!has_trait(instruction.op, Memory) || !lanes_are_far_apart(instruction.operands[2])) continue;
        ++gathers;
        walks |= walks_on(instruction) && instruction.as<Access>().space == Space::Global;
      }
    }
    return walks && steps <= kStepsPerGather * gathers;
  }

 private:
  bool walks_on(const Instruction& access) const {
    const int64_t rise = rise_of(access.operands[2]).value_or(0);
    return rise > 0 && 2 * rise <= kBytesPerTrip && lanes_are_far_apart(access.operands[2]);
  }

  /// How much a value rises from one trip to the next, if that is a known, small constant.
  std::optional<int64_t> rise_of(Value value, unsigned depth = 8) const {
    if (home_[value] == kNone || !flow_.in_loop(header_, home_[value])) return 0;
    const Instruction& term = function_[value];
    const auto constant = [&](const Instruction& of) -> std::optional<int64_t> {
      const auto bits = function_.constant_bits(of.operands.back());
      return bits && *bits < (1U << 20) ? bits : std::nullopt;
    };
    if (term.op == Op::Phi) {
      if (home_[value] != header_) return {};
      const Instruction& next = function_[incoming(term, flow_.latch[header_])];
      return next.op == Op::Add && next.operands[0] == value && bit_width(term.type) >= 32 ? constant(next)
                                                                                           : std::nullopt;
    }
    if (depth == 0 || !has_trait(term.op, Pure)) return {};
    std::array<int64_t, 3> rises{};
    for (size_t index = 0; index < term.operands.size(); ++index) {
      const auto rise = rise_of(term.operands[index], depth - 1);
      if (!rise || *rise > kBytesPerTrip) return {};
      rises[index] = *rise;
    }
    if (rises == std::array<int64_t, 3>{} || term.op == Op::Add || is_extension(term.op) ||
        term.op == Op::Trunc)
      return rises[0] + rises[1];
    return term.op == Op::Mul && constant(term) ? std::optional(rises[0] * constant(term).value_or(0))
                                                : std::nullopt;
  }

  /// Whether they may be, once the offset is multiplied by `scale`. Terms below `depth` are not looked into.
  bool lanes_are_far_apart(Value offset, int64_t scale = 1, unsigned depth = 12) const {
    const Shape& shape = shapes_.of[offset];
    if (shape.run > 1) return std::abs(shape.stride) >= kBytesPerTrip / scale;
    const Instruction& term = function_[offset];
    if (depth == 0 || !(is_extension(term.op) || term.op == Op::Add || term.op == Op::Mul)) return true;
    const uint64_t factor =
        term.op == Op::Mul ? function_.constant_bits(term.operands[1]).value_or(kBytesPerTrip) : 1;
    const auto scaled = static_cast<int64_t>(std::clamp<uint64_t>(factor * scale, 1, kBytesPerTrip));
    return std::ranges::any_of(term.operands,
                               [&](Value part) { return lanes_are_far_apart(part, scaled, depth - 1); });
  }

  const Function& function_;
  const Shapes& shapes_;
  ControlFlow flow_;
  std::vector<BlockId> home_;
  BlockId header_ = 0;
};

/// Puts before the loop another, which makes several of its trips at a time while that many remain.
void add_long_loop(Function& function, const Walk& walk, std::vector<BlockId>& order) {
  const BlockId first = function.blocks.size();
  for (int64_t copy = 0; copy < walk.copies; ++copy) {
    const BlockId header = order.emplace_back(function.add_block());
    const BlockId body = order.emplace_back(function.add_block());
    Cloner(function, function)
        .clone(std::array{std::pair(walk.header, header), std::pair(walk.header + 1, body)});
    function.terminator(body).blocks = {copy + 1 == walk.copies ? first : body + 1};
    const Value goes_on = function.terminator(header).operands[0];
    function.blocks[header].pop_back();
    Builder b(function, header);
    if (copy != 0) {
      b.jump(body);
      continue;
    }
    const Value left = b.binary(Op::Sub, function[goes_on].operands[1], function[goes_on].operands[0]);
    const Value has_room =
        b.binary(Op::ULt, b.constant(b.type_of(left), (walk.copies - 1) * walk.step), left);
    b.branch(b.binary(Op::And, goes_on, has_room), body, walk.header);
  }
  for (BlockId before = 0; before < walk.header; ++before)
    std::ranges::replace(function.terminator(before).blocks, walk.header, first);
}

}  // namespace

RowWalks unroll_row_walks(Function& function, const Shapes& shapes) {
  if (shapes.width == 1) return RowWalks::None;
  const size_t count = function.blocks.size();
  std::vector<std::optional<Walk>> walks(count);
  std::vector<bool> chosen(count);
  WalkFinder finder(function, shapes);
  RowWalks found = RowWalks::None;
  for (BlockId header = 0; header < count; ++header) {
    walks[header] = finder.find(header);
    if (walks[header]) chosen[header] = chosen[header + 1] = true;
    found = std::max(found, walks[header]               ? RowWalks::Unrolled
                            : finder.only_walks(header) ? RowWalks::Scattered
                                                        : RowWalks::None);
  }
  if (std::ranges::count(chosen, true) == 0) return found;
  demote_to_variables(function, chosen);
  std::vector<BlockId> order;
  for (BlockId block = 0; block < count; ++block) {
    if (walks[block]) add_long_loop(function, *walks[block], order);
    order.push_back(block);
  }
  reorder_blocks(function, order);
  return found;
}

}  // namespace lockstep::isa
