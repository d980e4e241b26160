#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

// How a lowered kernel and the device that runs it find each other's data.

namespace lockstep::isa {

/// Indices for Op::Input.
namespace input {
enum : uint32_t {
  // Each worker has its own.
  ControlMemory,
  PrivateMemory,
  LocalMemory,
  PrivateBytes,
  LocalBytes,
  FirstGroup,  ///< The work-groups to run, numbered along x, then y, then z of the grid.
  EndGroup,
  IsRelief,  ///< This run is to take up the waves that another, which has yielded, has not begun.
  StopFlag,  ///< If the code is timed: the address of an i32 that is set when the time is up.
  // Three words each. The grid is the part of a launch whose work-groups have one size.
  GridSize,
  GridOrigin = GridSize + 3,
  GlobalSize = GridOrigin + 3,
  GlobalOffset = GlobalSize + 3,
  GroupCount = GlobalOffset + 3,
  EnqueuedLocalSize = GroupCount + 3,

  WorkDimensions = EnqueuedLocalSize + 3,
  FirstArgument,
};

/// A scalar argument is in the first of its three words. A pointer's are its base, size and offset; the base
/// of one to local memory counts from the end of the kernel's own local variables.
constexpr uint32_t argument(uint32_t index) { return FirstArgument + 3 * index; }

/// The address of a global that is not in local memory.
constexpr uint32_t global(uint32_t index, uint32_t argument_count) {
  return argument(argument_count) + index;
}
}  // namespace input

/// Indices of the words at the start of control memory. What is kept across barriers follows them.
namespace control {
enum : uint32_t {
  Group,
  Wave,
  NextPhase,
  Phase,
  NextWave,
  StoppedAt,
  /// The base and size that each lookup of an allocation found last. A launch starts with zeros.
  FoundAllocations = 8,
  Words = FoundAllocations + 32,
};
}

/// What timed code leaves in control::StoppedAt, if that was 0, as it leaves a loop because the time is up.
struct StopPlace {
  uint32_t line;
  uint16_t column;
  uint16_t file;
};

/// Ids and sizes below this are computed in 32 bits, with room to spare for the kernel's own sums.
inline constexpr uint64_t kSmallLaunch = uint64_t{1} << 30;

/// All that the lowered code depends on, beside the kernel.
struct Specialization {
  unsigned width;  ///< A multiple of the subgroup size, unless the kernel cannot tell.
  unsigned subgroup_size;
  std::array<uint64_t, 3> local_size;
  /// Lanes are numbered along this axis first, then along the others in order. Each such row takes
  /// `row_lanes` of them, which may be more than it has work-items.
  unsigned lane_axis = 0;
  uint64_t row_lanes = local_size[lane_axis];
  bool is_small = true;    ///< Global sizes plus offsets are below kSmallLaunch.
  bool overhangs = false;  ///< The grid reaches past the global size, and those work-items must not run.
  bool arguments_overlap = true;
  bool copies_accumulators = false;            ///< Each worker has its own.
  bool reaches_system_memory = false;          ///< Some bounds may span all other allocations.
  bool shuffles_waves = false;                 ///< Service::WaveOrder says which runs next.
  bool is_timed = false;                       ///< Loops watch input::StopFlag.
  std::vector<std::optional<uint64_t>> known;  ///< By input: its value, if every launch has that.

  bool operator==(const Specialization&) const = default;
  uint64_t lanes_along(unsigned axis) const { return axis == lane_axis ? row_lanes : local_size[axis]; }
  uint64_t group_lanes() const { return lanes_along(0) * lanes_along(1) * lanes_along(2); }
  /// From a work-item's lane to its neighbour's along the axis.
  uint64_t lane_step(unsigned axis) const {
    uint64_t step = axis == lane_axis ? 1 : row_lanes;
    for (unsigned lower = 0; lower < axis && axis != lane_axis; ++lower)
      step *= lower == lane_axis ? 1 : local_size[lower];
    return step;
  }
  uint64_t waves() const { return (group_lanes() + width - 1) / width; }
  std::optional<uint64_t> value_of(uint32_t input) const {
    return input < known.size() ? known[input] : std::nullopt;
  }
};

/// Where a lowered kernel keeps things.
struct MemoryLayout {
  struct Local {
    uint32_t global;
    uint64_t offset;
  };
  struct Private {
    uint64_t offset;  ///< In a wave's frame.
    uint64_t size;
    /// From one lane's copy to the next; 0 if the copies are interleaved, and no pointer to them is stored.
    uint64_t stride;
    uint64_t cell;  ///< The unit of interleaving.
  };
  std::vector<Local> locals;
  std::vector<Private> privates;
  uint64_t local_bytes = 0;   ///< Without the arguments.
  uint64_t frame_stride = 0;  ///< From one wave's frame to the next; 0 if they take turns in one.
  uint64_t private_bytes = 0;
  uint64_t control_bytes = 0;
};

/// Local variables and arguments start at multiples of this, and never where another ends.
inline constexpr uint64_t kLocalAlignment = 128;

}  // namespace lockstep::isa
