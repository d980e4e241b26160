#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "emulator/engine/engine.hpp"
#include "emulator/engine/size3.hpp"

// How the checker and the debugger follow a launch. The code that they follow contains Op::Observe, and runs
// one subgroup to a wave, on either engine.

namespace lockstep::engine {

/// What a pointer's base and offset lead to.
struct Place {
  isa::Space space = isa::Space::Global;
  std::string name;  ///< "argument 'out'", "local variable 'tile'", "a private variable".
  uint64_t size = 0;
  int64_t offset = 0;
};

/// What a worker can tell of the work-group that it is running.
class Worker {
 public:
  virtual Size3 group_id() const = 0;
  /// How many work-groups the launch has.
  virtual Size3 group_count() const = 0;
  /// Of a full work-group, and of this one.
  virtual Size3 full_local_size() const = 0;
  virtual Size3 local_size() const = 0;
  /// The one that is running.
  virtual unsigned subgroup() const = 0;
  /// Private, Local or Global.
  virtual isa::Space space_of(uint64_t base) const = 0;
  /// For a pointer that a lane of the running subgroup holds.
  virtual Place locate(unsigned lane, uint64_t base, uint64_t size, uint64_t offset) const = 0;

  /// Tells the debugger, if there is one, of a fault that has just been found in the running work-group.
  virtual void announce(isa::Location location, unsigned subgroup, unsigned lane, const std::string& kind,
                        const std::string& what) const = 0;

 protected:
  ~Worker() = default;
};

/// One that every launch detects, observed or not.
struct Fault {
  const isa::Instruction& site;
  unsigned lane;
  const char* kind;
  bool fails_launch;
  std::function<std::string()> describe;  ///< Names no work-item.
  std::function<Place()> locate;          ///< Empty unless it is an access.
  std::optional<unsigned> subgroup;       ///< The lane's, if that need not be the running one.
};

/// Follows one worker, on that worker's thread. What it throws fails the launch.
class WorkerObserver {
 public:
  virtual ~WorkerObserver() = default;
  virtual void begin_group() {}
  virtual void end_group() {}
  /// Returns true if it has set the result of each of the observation's lanes. Otherwise they are zero.
  virtual bool observe(const Observation& observation, unsigned subgroup) = 0;
  /// Returns true if it will report the fault itself.
  virtual bool takes(const Fault& /*fault*/) { return false; }
};

/// Follows one launch.
class Observer {
 public:
  virtual ~Observer() = default;
  /// Called by each worker, perhaps several times and at the same time as others. `worker` outlives the
  /// result.
  virtual std::unique_ptr<WorkerObserver> attach(const Worker& worker) = 0;
};

}  // namespace lockstep::engine
