#include "emulator/device/dispatch/grids.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "emulator/device/dispatch/width.hpp"

namespace lockstep::device {
namespace {

constexpr uint64_t kPreferredGroup = 256;
// So that small launches, which may be long, still spread over the workers.
constexpr uint64_t kFewestGroups = 16;
constexpr uint64_t kNarrowestTile = 64;
constexpr uint64_t kShortestRow = 8;

uint64_t divide_up(uint64_t count, uint64_t by) { return count / by + (count % by != 0 ? 1 : 0); }

/// The largest sizes that divide the range, x first.
Size3 dividing_size(const Size3& global, uint64_t limit) {
  Size3 local{};
  for (size_t axis = 0; axis < 3; ++axis) {
    local[axis] = std::min(limit, global[axis]);
    while (global[axis] % local[axis] != 0) --local[axis];
    limit /= local[axis];
  }
  return local;
}

/// For a kernel that cannot tell. Long rows stream best; but a loop may reuse what neighbouring rows have
/// read.
Size3 free_size(const isa::PreparedKernel& kernel, const Size3& global) {
  const uint64_t items = volume(global);
  uint64_t room = std::clamp<uint64_t>(std::bit_floor(items / kFewestGroups), kNarrowestTile, 1024);
  Size3 local{};
  for (size_t turn = 0; turn < 3; ++turn) {
    const size_t axis = (kernel.lane_axis + turn) % 3;
    const uint64_t widest = turn == 0 && kernel.has_loops && items > global[axis] ? kNarrowestTile : room;
    local[axis] = global[axis] >= widest ? widest : std::bit_ceil(global[axis]);
    // A size that divides the range saves a test in every wave.
    if (global[axis] % kNarrowestTile == 0) local[axis] = std::gcd(local[axis], global[axis]);
    room /= local[axis];
  }
  return local;
}

/// The same work-groups in order of their numbers, for a kernel in which one may wait for a lower one.
std::vector<Grid> row_by_row(const std::vector<Grid>& grids) {
  std::vector<Grid> rows;
  for (const Grid& grid : grids) {
    for (uint64_t row = 0; row < grid.count[1] * grid.count[2]; ++row) {
      const Size3 origin = {grid.origin[0], grid.origin[1] + row % grid.count[1],
                            grid.origin[2] + row / grid.count[1]};
      rows.push_back({grid.local, {grid.count[0], 1, 1}, origin});
    }
  }
  std::ranges::sort(rows, {}, [](const Grid& row) { return z_first(row.origin); });
  return rows;
}

}  // namespace

Tiling tile(const isa::PreparedKernel& kernel, const Launch& launch) {
  const Size3& global = launch.range.global;
  if (std::ranges::count(global, 0) != 0) return {};
  const bool is_free = !kernel.sees_groups && !launch.exact_subgroups;
  Tiling tiling{is_free ? free_size(kernel, global)
                : launch.range.local
                    ? *launch.range.local
                    : dividing_size(global, std::min(launch.max_group_size, kPreferredGroup))};
  bool overhangs = false;
  for (size_t axis = 0; axis < 3; ++axis) {
    tiling.count[axis] = divide_up(global[axis], tiling.local[axis]);
    overhangs |= global[axis] % tiling.local[axis] != 0;
  }
  if (is_free || !overhangs) {
    tiling.grids = {{.local = tiling.local, .count = tiling.count, .overhangs = overhangs}};
    return tiling;
  }
  // A set bit takes the remainder along that axis.
  for (unsigned part = 0; part < 8; ++part) {
    Grid grid{};
    for (size_t axis = 0; axis < 3; ++axis) {
      const uint64_t whole = global[axis] / tiling.local[axis];
      const bool is_last = (part >> axis & 1) != 0;
      grid.local[axis] = is_last ? global[axis] % tiling.local[axis] : tiling.local[axis];
      grid.count[axis] = is_last ? 1 : whole;
      grid.origin[axis] = is_last ? whole : 0;
    }
    if (grid.groups() != 0 && grid.group_size() != 0) tiling.grids.push_back(grid);
  }
  if (kernel.polls) tiling.grids = row_by_row(tiling.grids);
  return tiling;
}

void arrange_lanes(const isa::PreparedKernel& kernel, isa::Specialization& specialization) {
  if (specialization.width != kAnyWidth || kernel.sees_subgroups) return;
  const Size3& local = specialization.local_size;
  if (local[kernel.lane_axis] >= std::min(local[0], kShortestRow))
    specialization.lane_axis = kernel.lane_axis;
  const uint64_t row = specialization.row_lanes = local[specialization.lane_axis];
  // Rows that start at multiples of a power of two keep their addresses in shape, which is worth some idle
  // lanes.
  if (row < specialization.group_lanes() && row > 2 && row % kShortestRow != 0) {
    specialization.row_lanes = isa::align_up(row, std::min(std::bit_ceil(row), 2 * kShortestRow));
  }
}

}  // namespace lockstep::device
