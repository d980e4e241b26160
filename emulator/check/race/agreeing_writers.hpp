#pragma once

#include <unordered_map>

#include "emulator/check/race/record.hpp"
#include "emulator/engine/checked_access.hpp"

namespace lockstep::check {

/// The lanes of the running subgroup that have just written a value which others wrote too. They may read it
/// back unchecked: any write that races with the read races with their own write, and is reported if it
/// differs.
class AgreeingWriters {
 public:
  /// `stamp` stands for the work-group, the subgroup and the time. A new one makes it forget.
  void move_to(Record stamp) {
    if (stamp != stamp_ && !lanes_.empty()) lanes_.clear();
    stamp_ = stamp;
  }

  void add(uint64_t address, unsigned size, unsigned lane) {
    lanes_[key(address, size)] |= engine::LaneMask{1} << lane;
  }

  bool is_empty() const { return lanes_.empty(); }
  bool has(uint64_t address, unsigned size, unsigned lane) const {
    const auto found = lanes_.find(key(address, size));
    return found != lanes_.end() && (found->second >> lane & 1) != 0;
  }

 private:
  static uint64_t key(uint64_t address, unsigned size) { return address << 4 | size; }

  Record stamp_ = 0;
  std::unordered_map<uint64_t, engine::LaneMask> lanes_;
};

}  // namespace lockstep::check
