#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace lockstep::check {

/// One access, in a word. From the top: its work-group, the time on that group's clock, the work-item's
/// number in the group, the site, and the flags below. 0 is no access.
using Record = uint64_t;

inline constexpr Record kWrites = 1;
inline constexpr Record kExposed =
    2;  ///< Not atomic, or of a scope that some who reach the memory are outside.
inline constexpr Record kPlain = 4;  ///< Not atomic.
inline constexpr Record kAsync = 8;  ///< Made by the copy that was started at that time.
inline constexpr Record kSort = kWrites | kExposed | kPlain;

/// Whether the two could race, if nothing ordered them.
constexpr bool may_conflict(Record a, Record b) { return (~(a | b) & (kWrites | kExposed)) == 0; }
/// Whether all that may conflict with `b` may also conflict with `a`.
constexpr bool is_as_strong(Record a, Record b) { return (b & ~a & kSort) == 0; }

/// The fields are as wide as a launch needs, and time gets the rest.
struct RecordLayout {
  static constexpr unsigned kSiteShift = 4;

  RecordLayout(uint64_t groups, uint64_t group_size, uint32_t sites)
      : item_shift(kSiteShift + std::bit_width(sites)),
        time_shift(item_shift + std::bit_width(group_size - 1)),
        group_shift(std::max<unsigned>(time_shift, 64 - std::bit_width(groups))) {}

  uint32_t site(Record record) const { return field(record, kSiteShift, item_shift); }
  uint32_t item(Record record) const { return field(record, item_shift, time_shift); }
  uint64_t time(Record record) const { return field(record, time_shift, group_shift); }
  uint64_t group(Record record) const { return record >> group_shift; }
  uint64_t latest_time() const { return time(~Record{0}); }

  static uint64_t field(Record record, unsigned low, unsigned high) {
    return (record & ((Record{1} << high) - 1)) >> low;
  }

  unsigned item_shift;
  unsigned time_shift;
  unsigned group_shift;
};

}  // namespace lockstep::check
