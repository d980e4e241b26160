#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "emulator/engine/engine.hpp"

// The definition of the lowered memory operations, one lane at a time. An engine's fast paths fall back to
// this.

namespace lockstep::engine {

constexpr LaneMask all_lanes(unsigned width) { return ~LaneMask{0} >> (isa::kMaxLanes - width); }

/// These two need a mask that is not empty.
constexpr unsigned first_lane(LaneMask lanes) {
  const auto low = static_cast<uint64_t>(lanes);
  return low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<uint64_t>(lanes >> 64));
}

constexpr unsigned last_lane(LaneMask lanes) {
  const auto high = static_cast<uint64_t>(lanes >> 64);
  return high != 0 ? 127 - std::countl_zero(high) : 63 - std::countl_zero(static_cast<uint64_t>(lanes));
}

/// In rising order.
template <class Visit>
void for_each_lane(LaneMask lanes, Visit visit) {
  for (unsigned half = 0; lanes != 0; half += 64, lanes >>= 64) {
    for (auto bits = static_cast<uint64_t>(lanes); bits != 0; bits &= bits - 1)
      visit(half + std::countr_zero(bits));
  }
}

/// Whether other threads may be using the memory, so that each lane needs an atomic instruction.
inline bool is_atomic(const isa::Instruction& site) {
  const auto access = site.as<isa::Access>();
  return (access.is_volatile || site.op == isa::Op::Modify || site.op == isa::Op::Swap) &&
         access.space != isa::Space::Local && access.space != isa::Space::Private;
}

/// The operands of one memory instruction, by lane. Only the active lanes' entries are used.
struct LaneAccesses {
  using Words = std::array<uint64_t, isa::kMaxLanes>;
  Words base, size, offset;
  /// Going in, the data of a write, the operand of a modify or what a swap expects; only the low bits count.
  /// Coming out, the result, zero-extended.
  Words value;
  Words desired;  ///< What a swap stores.
  LaneMask active;
};

/// Carries out `site`, which is a Read, Write, Modify or Swap that moves `bytes` bytes, and reports each lane
/// that is out of bounds.
void access_lanes(Runtime& runtime, const isa::Instruction& site, unsigned bytes,
                  LaneAccesses& lanes) noexcept;

}  // namespace lockstep::engine
