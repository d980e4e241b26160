#pragma once

#include <functional>
#include <string>
#include <vector>

#include "emulator/engine/observer.hpp"
#include "lockstep/config.hpp"
#include "lockstep/error.hpp"

namespace lockstep::check {

struct Block {
  uint64_t base = 0;
  uint64_t size = 0;

  bool overlaps(const Block& other) const {
    return base < other.base + other.size && other.base < base + size;
  }
  auto operator<=>(const Block&) const = default;
};

/// A pointer to global memory. Any other argument is all zeros.
struct Argument {
  Block bounds;
  uint64_t offset = 0;
  bool may_read = true;
  bool may_write = true;
};

/// What the checker is told of a launch.
struct Setup {
  std::string kernel;
  Check kinds;
  unsigned dimensions;
  engine::Size3 global_offset;
  engine::Size3 global_size;
  unsigned subgroup_size;
  std::vector<Argument> arguments;
  /// The whole allocation of which a pointer's bounds are a part. Empty for the host's ordinary memory.
  std::function<Block(Block bounds)> find_allocation;
  /// Whether a debugger is not to stop at it.
  std::function<bool(const Diagnostic&)> is_suppressed;
};

}  // namespace lockstep::check
