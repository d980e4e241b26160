#pragma once

#include <span>

#include "emulator/check/accesses.hpp"
#include "emulator/check/race/agreeing_writers.hpp"
#include "emulator/check/race/history.hpp"
#include "emulator/check/race/order.hpp"

namespace lockstep::check {

/// What the workers of a launch share to find races.
struct SharedRaceState {
  History global;
  DeviceReleases releases;
};

struct Race {
  Record earlier;
  Record now;
  uint64_t address;
  bool writes_same_value;
};

/// Finds the races of one worker's accesses, with each other and with those of the other workers.
///
/// A cell remembers at most three accesses. One is forgotten when a later one, which it precedes, would race
/// with all that it would. Of readers that are not ordered it keeps the two that lie furthest apart, which is
/// enough for any order that barriers alone make (Raman et al., 2012, for the same idea on task trees).
class RaceDetector {
 public:
  RaceDetector(const RecordLayout& layout, const Sites& sites, unsigned subgroup_size,
               SharedRaceState& shared);

  Order& order() { return order_; }

  /// `time` is the order's own, or that of a copy. The races that are found last until the next call.
  std::span<const Race> access(const Accesses& accesses, Memory memory, uint64_t time);

 private:
  template <class T, Memory kMemory>
  class Pass;

  const RecordLayout& layout_;
  const Sites& sites_;
  unsigned subgroup_size_;
  std::vector<Race> found_;
  AgreeingWriters agreeing_;
  Order order_;
  History local_;
  ByMemory<History::Cursor> cursors_;
};

}  // namespace lockstep::check
