#pragma once

#include <array>
#include <cstdint>

#include "emulator/engine/checked_access.hpp"

namespace lockstep::check {

/// What some lanes of a subgroup do at one site, all within the bounds of one allocation.
struct Accesses {
  uint32_t site;
  unsigned subgroup;
  uint64_t base;
  engine::LaneMask lanes;
  const uint64_t* offsets;                     ///< By lane.
  bool is_uniform;                             ///< The offsets are all the same.
  bool is_aligned;                             ///< Each address is a multiple of the size of the access.
  const engine::LaneValues* values = nullptr;  ///< Of a write.
};

/// As engine::for_each_lane(), in a form that costs less when the lanes are neighbours.
template <class Visit>
[[gnu::always_inline]] inline void for_lanes(engine::LaneMask lanes, Visit visit) {
  const unsigned first = engine::first_lane(lanes);
  const unsigned last = engine::last_lane(lanes);
  if (lanes >> first != engine::all_lanes(last - first + 1)) return engine::for_each_lane(lanes, visit);
  for (unsigned lane = first; lane <= last; ++lane) visit(lane);
}

/// Calls `visit.template operator()<T>()` with the unsigned type of this many bytes.
template <class Visit>
auto with_type_of_size(unsigned bytes, Visit visit) {
  switch (bytes) {
    case 1: return visit.template operator()<uint8_t>();
    case 2: return visit.template operator()<uint16_t>();
    case 4: return visit.template operator()<uint32_t>();
    default: return visit.template operator()<uint64_t>();
  }
}

}  // namespace lockstep::check
