#pragma once

#include <vector>

#include "emulator/device/dispatch/launch.hpp"
#include "isa/lowering/lower.hpp"

// How a launch is cut into work-groups.

namespace lockstep::device {

/// Sorts as linear ids do.
inline Size3 z_first(const Size3& id) { return {id[2], id[1], id[0]}; }

/// Work-groups of one size. A launch has more than one grid only if its last work-groups are smaller.
struct Grid {
  Size3 local;
  Size3 count;
  Size3 origin = {0, 0, 0};
  bool overhangs = false;

  uint64_t groups() const { return volume(count); }
  uint64_t group_size() const { return volume(local); }
};

struct Tiling {
  Size3 local;  ///< Of a full work-group. Not the launch's own, if the kernel cannot tell.
  Size3 count;
  std::vector<Grid> grids;  ///< In the order in which they must run.
};

Tiling tile(const isa::PreparedKernel& kernel, const Launch& launch);

/// Orders and pads the lanes of a work-group for speed, if the kernel cannot tell.
void arrange_lanes(const isa::PreparedKernel& kernel, isa::Specialization& specialization);

}  // namespace lockstep::device
