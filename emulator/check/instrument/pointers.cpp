#include "emulator/check/instrument/pointers.hpp"

#include <algorithm>
#include <utility>

#include "emulator/check/instrument/probes.hpp"

namespace lockstep::check {
namespace {

constexpr unsigned kAllBits = 64;

/// The operands from one of which the result is taken or derived.
std::span<const Value> choices(const Instruction& instruction) {
  const std::span<const Value> operands = instruction.operands;
  return instruction.op == Op::Select   ? operands.subspan(1)
         : instruction.op == Op::Offset ? operands.first(1)
                                        : operands;
}

bool derives_pointer(Op op) { return op == Op::Phi || op == Op::Select || op == Op::Offset; }

unsigned count_zero_bits(const Instruction& instruction, const std::vector<uint8_t>& known) {
  const auto of = [&](size_t index) -> unsigned { return known[instruction.operands[index]]; };
  switch (instruction.op) {
    case Op::Constant: return std::countr_zero(instruction.immediate);
    case Op::Variable:
    case Op::Global: return kAllBits;
    case Op::Parameter: return instruction.type == Type::Ptr ? kAllBits : 0;
    case Op::Trunc:
    case Op::ZExt:
    case Op::SExt:
    case Op::Shl: return of(0);
    case Op::Offset:
    case Op::Add:
    case Op::Sub:
    case Op::Or: return std::min(of(0), of(1));
    case Op::And: return std::max(of(0), of(1));
    case Op::Mul: return std::min(of(0) + of(1), kAllBits);
    case Op::Phi:
    case Op::Select:
      return known[std::ranges::min(choices(instruction), {}, [&](Value choice) { return known[choice]; })];
    default: return 0;
  }
}

}  // namespace

Pointers::Pointers(const Subject& subject)
    : kernel_(subject.kernel()),
      roots_(kernel_.values.size(), kNone),
      zero_bits_(kernel_.values.size(), kAllBits) {
  // Both facts start hopeful, and are weakened until they stand still.
  for (bool changed = true; changed;) {
    changed = false;
    for (Value value = 0; value < kernel_.values.size(); ++value) changed |= trace(value);
  }
  for_each_instruction(kernel_, [&](Value value, const Instruction& instruction) {
    if (has_trait(instruction.op, isa::Memory)) note_uses(subject, instruction);
    const bool loses_track = roots_[value] == kSeveral && derives_pointer(instruction.op);
    if (!loses_track && instruction.op != Op::PtrToInt && instruction.op != Op::Store) return;
    for (const Value operand : std::span(instruction.operands).subspan(instruction.op == Op::Store ? 1 : 0)) {
      if (root_of(operand) != kNone) usage_[root_of(operand)].escapes = true;
    }
  });
  find_accesses_between_barriers(subject);
}

bool Pointers::trace(Value value) {
  const Instruction& instruction = kernel_[value];
  const unsigned zero_bits = count_zero_bits(instruction, zero_bits_);
  const bool changed = std::exchange(zero_bits_[value], zero_bits) != zero_bits;
  if (instruction.type != Type::Ptr || instruction.op == Op::Constant) return changed;
  if (instruction.op == Op::IntToPtr && kernel_[instruction.operands[0]].op == Op::Note) return changed;

  Value root = kSeveral;
  if (instruction.op == Op::Parameter || instruction.op == Op::Variable) root = value;
  if (instruction.op == Op::Global) root = globals_.try_emplace(instruction.immediate, value).first->second;
  if (derives_pointer(instruction.op)) {
    root = kNone;
    for (const Value choice : choices(instruction)) {
      if (roots_[choice] != kNone) root = root == kNone || root == roots_[choice] ? roots_[choice] : kSeveral;
    }
  }
  return std::exchange(roots_[value], root) != root || changed;
}

void Pointers::note_uses(const Subject& subject, const Instruction& instruction) {
  const auto access = instruction.as<Access>();
  const Value root = root_of(instruction.operands[0]);
  if (root == kNone && (access.space == Space::Local || access.space == Space::Private)) return;
  const Demands& demands = subject.demands_of(instruction);
  Usage& usage = root == kNone ? rootless_ : usage_[root];
  usage.is_written |= instruction.op != Op::Load;
  usage.is_only_atomic &= demands.atomic && demands.atomic->scope == isa::Scope::Device;
  usage.has_atomics |= demands.atomic.has_value();
  usage.has_ordered_atomics |= demands.atomic && demands.atomic->order != isa::Note::Relaxed;
  usage.is_copied_async |= (access.marks & Access::Async) != 0;
  usage.alignment = std::max(usage.alignment, demands.alignment);
}

bool Pointers::is_aligned(Value pointer, uint32_t alignment) const {
  return zero_bits_[pointer] >= std::countr_zero(alignment);
}

/// Each barrier that orders local memory has a bit, and each access the bits of those that may have been the
/// last before it. Barriers that share a bit only make the answer more cautious.
void Pointers::find_accesses_between_barriers(const Subject& subject) {
  std::vector<uint64_t> at_start(kernel_.blocks.size());
  at_start[0] = 1;
  std::map<Value, uint64_t> accesses;
  for (bool changed = true; std::exchange(changed, false);) {
    unsigned barriers = 0;
    for (BlockId block = 0; block < kernel_.blocks.size(); ++block) {
      uint64_t after = at_start[block];
      for (const Value value : kernel_.blocks[block]) {
        const Instruction& instruction = kernel_[value];
        const Site* site = site_at(subject.sites, instruction);
        if (site != nullptr && site->kind == Site::Departure &&
            (site->note.memory & isa::Note::LocalMemory) != 0)
          after = uint64_t{1} << ++barriers % kAllBits;
        if (has_trait(instruction.op, isa::Memory)) accesses[value] = after;
      }
      for (const BlockId target : kernel_.terminator(block).blocks)
        changed |= (after & ~std::exchange(at_start[target], at_start[target] | after)) != 0;
    }
  }
  const auto is_atomic = [&](Value access) {
    const auto& atomic = subject.demands_of(kernel_[access]).atomic;
    return atomic && atomic->scope >= isa::Scope::WorkGroup;
  };
  // Both by root.
  std::map<Value, uint64_t> writes;
  std::map<Value, uint64_t> plain_accesses;
  for (const auto& [access, after] : accesses) {
    const Value root = root_of(kernel_[access].operands[0]);
    if (kernel_[access].op != Op::Load) writes[root] |= after;
    if (!is_atomic(access)) plain_accesses[root] |= after;
  }
  for (const auto& [access, after] : accesses) {
    const Value root = root_of(kernel_[access].operands[0]);
    const Usage usage = usage_of(root);
    if (root == kNone || kernel_[access].as<Access>().space != Space::Local || usage.escapes ||
        usage.is_copied_async)
      continue;
    if ((writes[root] & after) == 0 || (plain_accesses[root] & after) == 0) between_barriers_.insert(access);
  }
}

}  // namespace lockstep::check
