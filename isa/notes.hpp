#pragma once

#include <cstdint>

// What a program says that does not change its results here, but decides whether it is correct.

namespace lockstep::isa {

/// The work-items that an operation concerns, each scope holding the one before it.
enum class Scope : uint8_t { WorkItem, Subgroup, WorkGroup, Device };

/// The immediate of an Op::Note. Optimisation drops notes, so only code that reads the front end's output
/// sees them.
struct Note {
  enum Kind : uint8_t {
    /// (pointer) A private variable's life begins, with no contents. `number` indexes Module::variables.
    Variable,
    /// (pointer) It is about to be used for an access that needs the alignment in `number`.
    Aligned,
    /// The next volatile access is atomic, with this `order` and `scope`.
    Atomic,
    /// A fence, with this `order` and `scope`, for this `memory`.
    Fence,
    /// The next barrier orders this `memory` in this `scope`, and what was acquired of the one in `number`.
    Barrier,
    /// The whole subgroup must be here together. `number` is 1 for a barrier, and 0 for a collective.
    Converged,
    /// (ids) The source of a broadcast, on which all active work-items in the `scope` must agree.
    BroadcastId,
    /// (i32) The size of the clusters of a subgroup operation.
    Cluster,
    /// (pointer to the i64 event that is given, target, source, count, stride, event to join or 0)
    /// All in the `scope` start a copy, which consists of the accesses that follow with Access::Async.
    Copy,
    /// (pointer to i64 events, i32 count) All in the `scope` wait for copies. A barrier follows.
    Wait,
  };
  enum Order : uint8_t { Relaxed = 0, Acquire = 1, Release = 2 };
  enum Memory : uint8_t { LocalMemory = 1, GlobalMemory = 2 };

  Kind kind;
  Scope scope = Scope::WorkItem;
  uint8_t order = Relaxed;  ///< Bits of Order.
  uint8_t memory = 0;       ///< Bits of Memory.
  uint32_t number = 0;
};

/// The immediate of an Op::Observe.
struct Probe {
  enum Observer : uint32_t { Checker, Debugger, Observers };
  Observer observer;
  uint32_t site;  ///< Means what the observer likes.
};

/// The most values that an Op::Observe can show. Its condition is not counted, and a pointer is three.
inline constexpr unsigned kMostObserved = 16;

}  // namespace lockstep::isa
