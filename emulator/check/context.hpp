#pragma once

#include "emulator/check/contents.hpp"
#include "emulator/check/host_memory.hpp"
#include "emulator/check/race/detector.hpp"
#include "emulator/check/reporter.hpp"

namespace lockstep::check {

/// What the workers of a launch share.
struct LaunchState {
  /// The contents of the allocation that these bounds are a part of. Null if they cannot be followed.
  Tracked contents_of(Block bounds);

  Setup setup;
  std::vector<Mapping> mappings;
  std::shared_ptr<const Instrumented> kernel;
  SharedRaceState races;
  Findings findings;
  std::atomic<bool> is_deadlocked = false;

  std::mutex mutex;
  std::map<Block, std::shared_ptr<Contents>> untracked;  ///< They last only for this launch.
};

/// What the parts of one worker's checker share.
struct Context {
  bool wants(Check kinds) const { return launch.setup.kinds & kinds; }
  WorkItem item(unsigned lane) const { return {group, subgroup * subgroup_size + lane}; }

  /// Reports a fault of one lane of the running subgroup.
  template <class Describe>
  void report(const char* kind, const FaultKey& key, unsigned lane, Describe describe) {
    reporter.report(kind, key, reporter.running = item(lane), describe);
  }

  LaunchState& launch;
  const engine::Worker& worker;
  const Sites& sites = launch.kernel->sites;
  const unsigned subgroup_size = launch.setup.subgroup_size;
  Reporter reporter{launch.setup, launch.kernel->module, worker};

  uint64_t group = 0;
  uint32_t items = 0;     ///< In the work-group.
  unsigned subgroup = 0;  ///< The one that is running.
};

/// An Op::Observe of the checker's.
struct Event {
  uint32_t number;
  const Site& site;
  const engine::LaneMask& lanes;
  const std::span<const engine::LaneValues>& operands;
  uint64_t* results;
};

}  // namespace lockstep::check
