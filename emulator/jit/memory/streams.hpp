#pragma once

#include <set>

#include "emulator/engine/engine.hpp"
#include "isa/module.hpp"

namespace lockstep::jit {

/// Which accesses go through more memory than the host's caches hold, as far as the sizes are constants.
class Streams {
 public:
  explicit Streams(const engine::Program& program);

  bool should_prefetch(const isa::Instruction& access) const {
    return prefetched_.contains(allocation_of(access));
  }
  /// Such writes are not ordered with others, and need a fence at the end of the run.
  bool should_bypass_cache(const isa::Instruction& write) const {
    return bypassed_.contains(allocation_of(write));
  }
  bool any_bypass() const { return !bypassed_.empty(); }

 private:
  static uint32_t allocation_of(const isa::Instruction& access) {
    return access.as<isa::Access>().allocation;
  }

  std::set<uint32_t> prefetched_;
  std::set<uint32_t> bypassed_;
};

}  // namespace lockstep::jit
