#include "emulator/jit/memory/addresses.hpp"

#include <algorithm>
#include <list>

namespace lockstep::jit {
namespace {

using isa::kNone;
using isa::Op;
using isa::Value;

constexpr unsigned kDeepest = 24;
// Beyond these, the arithmetic of the fast paths' checks could overflow.
constexpr int64_t kLargestFactor = int64_t{1} << 30;
constexpr int64_t kLargestConstant = int64_t{1} << 48;
constexpr int64_t kWidestGroup = 128;
constexpr size_t kMostOpenGroups = 32;

bool is_below(int64_t value, int64_t limit) { return value > -limit && value < limit; }

Runs sum(Runs a, Runs b, int64_t factor) {
  const uint32_t run = std::min(a.run, b.run);
  return {run, run == 1 ? 0 : static_cast<int64_t>(a.stride + static_cast<uint64_t>(b.stride) * factor)};
}

/// How far apart two lanes' accesses are at the least, if they are apart.
int64_t spacing(const AccessGroup& group, const isa::Function& function) {
  if (group.whole.run > 1) return std::abs(group.whole.stride);
  const bool reads_at_random = function[group.members[0].value].op == Op::Read && !group.likely_index;
  if (group.pattern.index == kNone || reads_at_random) return kWidestGroup;
  const isa::Instruction& index = function[group.pattern.index];
  const uint64_t factor = index.op == Op::Mul ? function.constant_bits(index.operands[1]).value_or(1) : 1;
  return group.pattern.scale * std::min<int64_t>(factor, kWidestGroup);
}

bool overlaps(const AccessGroup& group, const AccessGroup& single) {
  const int64_t start = single.lowest();
  return std::ranges::any_of(group.members, [&](const AccessGroup::Member& member) {
    return member.displacement < start + single.bytes && start < member.displacement + group.bytes;
  });
}

}  // namespace

uint64_t index_limit(const isa::Function& function, const Pattern& pattern) {
  const isa::Instruction& index = function[pattern.index];
  const auto constant = index.operands.size() == 2 ? function.constant_bits(index.operands[1]) : std::nullopt;
  const uint64_t ones = isa::all_ones(index.type);
  uint64_t greatest = ones;
  if (index.op == Op::ZExt) greatest = isa::all_ones(function[index.operands[0]].type);
  if (constant && (index.op == Op::And || index.op == Op::UMin)) greatest = *constant;
  if (constant && index.op == Op::LShr) greatest = ones >> *constant % isa::bit_width(index.type);
  return pattern.is_signed && greatest > ones / 2 ? UINT64_MAX : greatest + 1;
}

int64_t AccessGroup::lowest() const {
  return std::ranges::min(members, {}, &Member::displacement).displacement;
}

int64_t AccessGroup::extent() const {
  return std::ranges::max(members, {}, &Member::displacement).displacement + bytes - lowest();
}

Runs AddressAnalysis::runs_of(Value value) const { return {shapes_.of[value].run, shapes_.of[value].stride}; }

void AddressAnalysis::add_terms(Value value, uint64_t factor, std::map<Value, int64_t>& terms,
                                uint64_t& constant, unsigned depth) const {
  const isa::Instruction& term = function_[value];
  const auto by = term.operands.size() == 2 ? function_.constant_bits(term.operands[1]) : std::nullopt;
  const bool opens = depth < kDeepest / 2 && (!shapes_.is_uniform(value) || (term.op == Op::Add && by));
  if (term.op == Op::Constant) {
    constant += term.immediate * factor;
  } else if (opens && (term.op == Op::Add || term.op == Op::Sub)) {
    add_terms(term.operands[0], factor, terms, constant, depth + 1);
    add_terms(term.operands[1], term.op == Op::Add ? factor : -factor, terms, constant, depth + 1);
  } else if (opens && term.op == Op::Mul && by) {
    add_terms(term.operands[0], factor * by.value_or(0), terms, constant, depth + 1);
  } else {
    terms[value] = static_cast<int64_t>(terms[value] + factor);
  }
}

AccessGroup AddressAnalysis::describe(Value access) {
  const isa::Instruction& instruction = function_[access];
  const Value offset = instruction.operands[2];
  AccessGroup group{.pattern = {instruction.operands[0], instruction.operands[1]},
                    .bytes = isa::byte_size(isa::accessed_type(function_, instruction))};
  Pattern& pattern = group.pattern;
  uint64_t constant = 0;
  add_terms(offset, 1, pattern.rest, constant, 0);

  // The index is the extended term that varies most.
  Value extended = kNone;
  for (const auto& [term, factor] : pattern.rest) {
    const isa::Instruction& extension = function_[term];
    if ((extension.op != Op::ZExt && extension.op != Op::SExt) || factor <= 0 || factor >= kLargestFactor)
      continue;
    const Runs runs = runs_of(term);
    if (function_[extension.operands[0]].type == isa::Type::Bool || (runs.run > 1 && runs.stride == 0) ||
        shapes_.is_uniform(term))
      continue;
    if (extended == kNone || runs.run < runs_of(extended).run) extended = term;
  }
  int64_t delta = 0;
  if (extended != kNone) {
    pattern.index = function_[extended].operands[0];
    pattern.is_signed = function_[extended].op == Op::SExt;
    pattern.scale = pattern.rest.extract(extended).mapped();
    const isa::Instruction& index = function_[pattern.index];
    if (index.op == Op::Add && index.type == isa::Type::I32 && function_.constant_bits(index.operands[1])) {
      delta = isa::to_signed(function_[index.operands[1]].immediate, index.type);
      pattern.index = index.operands[0];
    }
  }

  group.rest = {shapes_.width};
  for (const auto& [term, factor] : pattern.rest) group.rest = sum(group.rest, runs_of(term), factor);
  group.whole = group.rest;
  if (pattern.index != kNone) {
    // A narrow index wraps too readily for its shape to be of use.
    const bool has_shape =
        function_[pattern.index].type == isa::Type::I32 && is_below(runs_of(pattern.index).stride, 1 << 20);
    group.whole = sum(group.rest, has_shape ? runs_of(pattern.index) : Runs{1}, pattern.scale);
  }
  group.has_one_bound = shapes_.is_uniform(pattern.base) && shapes_.is_uniform(pattern.size);
  const bool is_tame = is_below(constant, kLargestConstant) &&
                       is_below(delta * pattern.scale, kLargestConstant) &&
                       is_below(group.whole.stride, kLargestFactor);
  if (!group.has_one_bound || !is_tame) {
    pattern = {pattern.base, pattern.size, {{offset, 1}}};
    constant = delta = 0;
    if (const isa::Instruction& added = function_[offset];
        is_tame && added.op == Op::Add && function_.constant_bits(added.operands[1])) {
      pattern.rest = {{added.operands[0], 1}};
      constant = function_[added.operands[1]].immediate;
    }
    group.rest = group.whole = {1};
  }
  group.members = {{access, static_cast<int64_t>(constant), delta,
                    static_cast<int64_t>(constant) + pattern.scale * delta}};
  if (group.whole.run == 1 && pattern.index != kNone && function_[pattern.index].type == isa::Type::I32)
    group.likely_index = guess(pattern.index);
  return group;
}

std::optional<Runs> AddressAnalysis::guess(Value value) {
  if (shapes_.of[value].run > 2 || shapes_.is_uniform(value)) return runs_of(value);
  if (const auto [known, is_new] = guesses_.try_emplace(value); !is_new) return known->second;
  if (guess_depth_ == kDeepest) return std::nullopt;
  ++guess_depth_;
  const std::optional<Runs> runs = guess_anew(value);
  --guess_depth_;
  return guesses_[value] = runs;
}

/// Clamps, wraps and divisions mostly leave neighbouring lanes alone, or treat them alike.
std::optional<Runs> AddressAnalysis::guess_anew(Value value) {
  const isa::Instruction& instruction = function_[value];
  const Op op = instruction.op;
  if (!has_trait(op, isa::Arithmetic) && op != Op::Phi && op != Op::Capture && op != Op::Read)
    return std::nullopt;
  std::vector<Runs> operands;
  for (const Value operand : std::span(instruction.operands).subspan(op == Op::Select ? 1 : 0)) {
    const std::optional<Runs> runs = guess(operand);
    if (runs) operands.push_back(*runs);
    // What comes round a loop has no guess yet.
    if (!runs && (op != Op::Phi || operands.empty())) return std::nullopt;
  }
  const uint32_t run = std::ranges::min(operands, {}, &Runs::run).run;
  const auto rising = std::ranges::find_if(operands, [](Runs runs) { return runs.stride != 0; });
  if (rising == operands.end()) return Runs{run};
  const auto constant = function_.constant_bits(instruction.operands.back());
  const auto unless_small = [&](uint64_t period, int64_t stride) {
    return period >= 16
               ? std::optional(
                     Runs{std::min<uint32_t>(run, std::bit_floor(std::min<uint64_t>(period, run))), stride})
               : std::nullopt;
  };
  switch (op) {
    case Op::Add: return sum(operands[0], operands[1], 1);
    case Op::Sub: return sum(operands[0], operands[1], -1);
    case Op::Mul: return constant ? std::optional(sum({run}, operands[0], *constant)) : std::nullopt;
    case Op::UDiv:
    case Op::SDiv: return unless_small(constant.value_or(run), 0);
    case Op::URem:
    case Op::SRem: return unless_small(constant.value_or(run), operands[0].stride);
    case Op::LShr:
    case Op::AShr: return unless_small(constant ? uint64_t{1} << (*constant % 64) : run, 0);
    case Op::And:
      return unless_small(constant ? uint64_t{1} << std::min(std::countr_one(*constant), 8) : run,
                          rising->stride);
    case Op::Xor:
    case Op::Or:
    case Op::UMin:
    case Op::UMax:
    case Op::SMin:
    case Op::SMax:
    case Op::Select:
    case Op::Trunc:
    case Op::ZExt:
    case Op::SExt:
    case Op::Phi:
    case Op::Capture: return Runs{run, rising->stride};
    default: return std::nullopt;
  }
}

std::map<Value, AccessGroup> AddressAnalysis::group_accesses(isa::BlockId block) {
  std::map<Value, AccessGroup> groups;
  std::list<AccessGroup> open;
  const auto op_of = [&](const AccessGroup& group) { return function_[group.members[0].value].op; };
  const auto close_if = [&](auto must_close) {
    open.remove_if([&](AccessGroup& group) {
      if (!must_close(group)) return false;
      groups[(op_of(group) == Op::Read ? group.members.front() : group.members.back()).value] = group;
      return true;
    });
  };
  const auto any_group = [](const AccessGroup&) { return true; };

  for (const Value value : function_.blocks[block]) {
    const isa::Instruction& instruction = function_[value];
    if (!has_trait(instruction.op, isa::Memory)) {
      if (has_trait(instruction.op, isa::SideEffect)) close_if(any_group);
      continue;
    }
    AccessGroup single = describe(value);
    const auto access = instruction.as<isa::Access>();
    if ((instruction.op != Op::Read && instruction.op != Op::Write) || access.is_volatile) {
      close_if(any_group);
      groups[value] = std::move(single);
      continue;
    }
    // A read moves up to its group's first, and a write down to its last: neither may pass what it may touch.
    const auto is_kin = [&](const AccessGroup& group) {
      const int64_t extent = std::max(group.lowest() + group.extent(), single.lowest() + single.bytes) -
                             std::min(group.lowest(), single.lowest());
      return group.pattern == single.pattern && extent <= std::min(spacing(group, function_), kWidestGroup);
    };
    close_if([&](const AccessGroup& group) {
      if (op_of(group) == Op::Read && instruction.op == Op::Read) return false;
      if (are_apart(function_[group.members[0].value], instruction)) return false;
      return op_of(group) == Op::Read || !is_kin(group) || overlaps(group, single);
    });
    if (open.size() == kMostOpenGroups) close_if(any_group);
    const auto joined = std::ranges::find_if(open, [&](const AccessGroup& group) {
      return shapes_.width > 1 && op_of(group) == instruction.op && group.bytes == single.bytes &&
             group.members.size() < kMostGrouped && is_kin(group) && !overlaps(group, single) &&
             (single.lowest() - group.lowest()) % group.bytes == 0;
    });
    if (joined != open.end()) {
      joined->members.push_back(single.members[0]);
    } else {
      open.push_back(std::move(single));
    }
  }
  return groups;
}

}  // namespace lockstep::jit
