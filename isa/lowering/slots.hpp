#pragma once

#include <optional>
#include <unordered_map>

#include "isa/lowering/phases.hpp"

namespace lockstep::isa {

/// Where the values that are saved across barriers lie. Control memory holds the words that `control` names,
/// then what the whole group shares, and then a frame for each wave.
class Slots {
 public:
  struct Slot {
    Sharing sharing;
    Type type;
    uint64_t offset;  ///< In control memory if the group shares it, and otherwise in a wave's frame.
  };

  Slots(const Function& kernel, const PhasePlan& plan, const Lowering& lowering);

  /// Nothing if the value is not saved.
  std::optional<Slot> of(Value value) const;
  /// A bool that says who reached the last barrier; nothing if all are known to.
  std::optional<Slot> arrived() const { return arrived_; }
  uint64_t control_bytes() const { return frames_ + frame_stride_ * lowering_.target.waves(); }

  Value restore(Builder& b, Slot slot, Value wave) const;
  void save(Builder& b, Slot slot, Value wave, Value value) const;

 private:
  Value offset_of(Builder& b, Slot slot, Value wave) const;

  const Lowering& lowering_;
  std::unordered_map<Value, Slot> slots_;
  std::optional<Slot> arrived_;
  uint64_t frames_ = 0;
  uint64_t frame_stride_ = 0;
};

}  // namespace lockstep::isa
