#pragma once

#include "emulator/check/regions.hpp"
#include "emulator/check/undefined_uses.hpp"

namespace lockstep::check {

/// Checks one worker's accesses to memory, and keeps track of what they leave undefined.
class MemoryChecks {
 public:
  MemoryChecks(Context& context, UndefinedUses& undefined);

  Order& order() { return races_.order(); }
  void begin_group();

  /// For any site whose first operand is a pointer. `time` is as for RaceDetector::access(). Returns whether
  /// the event has results.
  bool visit(const Event& event, uint64_t time);

 private:
  bool visit_region(const Event& event, engine::LaneMask lanes, Region& region, uint64_t time);
  void check_races(const Site& site, const Accesses& accesses, const Region& region, uint64_t time);
  /// Returns whether any lane has read an undefined bit. The event's results are then the masks.
  template <class T>
  bool read_contents(const Event& event, const Accesses& accesses, Region& region);
  template <class T>
  void write_contents(const Event& event, const Accesses& accesses, Region& region, bool has_old_masks);

  Context& context_;
  UndefinedUses& undefined_;
  RecordLayout layout_;
  RaceDetector races_;
  Regions regions_;
};

}  // namespace lockstep::check
