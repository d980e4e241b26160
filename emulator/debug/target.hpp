#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "emulator/engine/checked_access.hpp"
#include "emulator/engine/size3.hpp"

// What the debugger needs of the device in order to run a launch, and what it is told in return.

namespace lockstep::debug {

using engine::LaneMask;
using engine::LaneValues;
using engine::linear_index;
using engine::Size3;
using engine::split_index;
using engine::volume;

class Listener {
 public:
  /// A subgroup passes a site. `operands` has a word for each lane, if the site has an operand.
  virtual void visit(uint32_t site, uint32_t subgroup, LaneMask lanes, LaneValues operands) = 0;
  virtual void fault(uint32_t subgroup, unsigned lane, const std::string& message) = 0;

 protected:
  ~Listener() = default;
};

/// Runs work-groups of one grid, one at a time, on the thread that made it.
class Runner {
 public:
  struct Region {
    uint64_t base = 0;
    uint64_t size = 0;
    isa::Space space = isa::Space::Generic;  ///< Generic for the host's own memory, which may not be mapped.
  };

  virtual ~Runner() = default;
  /// Runs the work-group that has this turn in the grid.
  virtual void run(uint64_t turn) = 0;
  /// During a visit: lets the group's other subgroups run, in turn, until one of them yields or all have had
  /// to wait.
  virtual void yield() = 0;
  /// The memory that the group may reach around an address; of size 0 if there is none.
  virtual Region find(uint64_t address) const = 0;
};

struct LaunchPlan {
  /// Work-groups of one size.
  struct Grid {
    Size3 local, count, origin;
  };

  unsigned dimensions;
  Size3 offset, global, local, group_count;
  unsigned subgroup_size;
  bool may_wait;  ///< A work-group may spin until another has done something.
  std::vector<Grid> grids;
  /// The work-group that has a turn, by its number along x, then y, then z. If empty, they go in that order.
  std::function<uint64_t(const Grid& grid, uint64_t turn)> shuffle;
  std::function<std::unique_ptr<Runner>(size_t grid, Listener& listener)> make_runner;
};

}  // namespace lockstep::debug
