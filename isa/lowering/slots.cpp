#include "isa/lowering/slots.hpp"

#include <algorithm>

namespace lockstep::isa {
namespace {

constexpr uint64_t kWordBytes = sizeof(uint64_t);
constexpr uint64_t kCacheLine = 64;

}  // namespace

Slots::Slots(const Function& kernel, const PhasePlan& plan, const Lowering& lowering) : lowering_(lowering) {
  const uint64_t width = lowering.target.width;
  uint64_t group_bytes = kWordBytes * control::Words;
  uint64_t wave_bytes = 0;
  const auto take = [&](Sharing sharing, Type type) {
    const uint64_t size = sharing == Sharing::Lane ? stored_size(type) * width : kWordBytes;
    uint64_t& end = sharing == Sharing::Group ? group_bytes : wave_bytes;
    end = align_up(end, std::min(size, kCacheLine)) + size;
    return Slot{sharing, type, end - size};
  };
  for (const auto& [value, sharing] : plan.saved) slots_[value] = take(sharing, kernel[value].type);
  if (plan.arrival != Sharing::Group) arrived_ = take(plan.arrival, Type::Bool);
  frames_ = align_up(group_bytes, kCacheLine);
  frame_stride_ = align_up(wave_bytes, std::min(kCacheLine, kWordBytes * width));
}

std::optional<Slots::Slot> Slots::of(Value value) const {
  const auto found = slots_.find(value);
  return found != slots_.end() ? std::optional(found->second) : std::nullopt;
}

Value Slots::offset_of(Builder& b, Slot slot, Value wave) const {
  if (slot.sharing == Sharing::Group) return b.i64(slot.offset);
  const Value start =
      b.with_constant(Op::Add, b.with_constant(Op::Mul, wave, frame_stride_), frames_ + slot.offset);
  if (slot.sharing == Sharing::Wave) return start;
  return b.binary(Op::Add, start, lane_offset(b, lowering_.target.width, stored_size(slot.type)));
}

Value Slots::restore(Builder& b, Slot slot, Value wave) const {
  const Value offset = offset_of(b, slot, wave);
  return read_unchecked(b, slot.type, lowering_.input(b, input::ControlMemory), offset);
}

void Slots::save(Builder& b, Slot slot, Value wave, Value value) const {
  const Value offset = offset_of(b, slot, wave);
  write_unchecked(b, lowering_.input(b, input::ControlMemory), offset, value);
}

}  // namespace lockstep::isa
