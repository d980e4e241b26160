#include "emulator/jit/remarks.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "emulator/jit/memory/addresses.hpp"

namespace lockstep::jit {

using isa::Op;

void Remarks::begin(const isa::Function& function, const isa::Shapes& shapes, isa::Value value) {
  function_ = &function;
  shapes_ = &shapes;
  value_ = value;
  group_ = nullptr;
  is_fallback_ = false;
}

void Remarks::begin_access(const AccessGroup& group, bool is_checked) {
  group_ = &group;
  if (is_checked) add(Remark::BoundsCheck);
}

void Remarks::add(Remark::Kind kind) {
  const std::string reason = kind == Remark::BoundsCheck ? why_checked()
                             : kind == Remark::PerLane   ? why_per_lane()
                                                         : why_scattered();
  if (group_ == nullptr) {
    remarks_.push_back({kind, &(*function_)[value_], {}, reason});
    return;
  }
  const isa::Instruction& base = (*function_)[group_->pattern.base];
  const auto input = base.op == Op::Input ? std::optional<uint32_t>(base.immediate) : std::nullopt;
  for (const AccessGroup::Member& member : group_->members) {
    const isa::Instruction& access = (*function_)[member.value];
    if (kind != Remark::BoundsCheck || !access.as<isa::Access>().proved)
      remarks_.push_back({kind, &access, input, reason});
  }
}

bool Remarks::is_address_loaded(bool must_vary) const {
  std::vector<isa::Value> pending = {(*function_)[group_->members[0].value].operands[2]};
  std::unordered_set<isa::Value> seen;
  while (!pending.empty()) {
    const isa::Value value = pending.back();
    pending.pop_back();
    if (!seen.insert(value).second || (must_vary && shapes_->is_uniform(value))) continue;
    const isa::Instruction& instruction = (*function_)[value];
    if (has_trait(instruction.op, isa::Memory)) return true;
    pending.insert(pending.end(), instruction.operands.begin(), instruction.operands.end());
  }
  return false;
}

std::string Remarks::why_checked() const {
  if (!group_->has_one_bound) return "the lanes may point into different allocations";
  const std::optional<uint64_t> size = function_->constant_bits(group_->pattern.size);
  if (!size) return "its size is not known when the kernel is compiled";
  if (is_address_loaded(false)) return "the address depends on a value from memory";
  // A private variable's size here is that of all the lanes' copies.
  if ((*function_)[value_].as<isa::Access>().space == isa::Space::Private)
    return "the address was not proved to stay within its variable";
  return fmt::format("the address was not proved to stay within its {} bytes", *size);
}

std::string Remarks::why_scattered() const {
  if (is_fallback_) return "only if a test finds that the lanes' addresses are not close together";
  if (!group_->has_one_bound) return "the lanes may point into different allocations";
  if (group_->whole.run > 1 && group_->whole.stride != 0)
    return fmt::format("neighbouring lanes are {} bytes apart", std::abs(group_->whole.stride));
  if (is_address_loaded(true)) return "each lane's address depends on a value from memory";
  return "the addresses are not known to rise evenly from lane to lane";
}

std::string Remarks::why_per_lane() const {
  const isa::Instruction& instruction = (*function_)[value_];
  if (instruction.op == Op::Modify || instruction.op == Op::Swap) return "the host has no vector atomics";
  if (group_ != nullptr) return why_scattered() + ", and no gather or scatter suits elements of this size";
  if (instruction.op != Op::Host) return "the host has no vector instruction for it";
  switch (instruction.as<isa::Service>()) {
    case isa::Service::AllocationBase:
    case isa::Service::AllocationSize:
      return "a pointer from memory or from an integer is looked up among the allocations";
    default: return "the device is called for each work-item";
  }
}

}  // namespace lockstep::jit
