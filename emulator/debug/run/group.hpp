#pragma once

#include "emulator/debug/code/site.hpp"
#include "emulator/debug/protocol.hpp"
#include "emulator/debug/target.hpp"

// The state of a running work-group, as far as the sites that its lanes have passed tell it.

namespace lockstep::debug {

constexpr LaneMask lane_bit(unsigned lane) { return LaneMask{1} << lane; }

class Subgroup {
 public:
  /// As it is before it starts.
  void reset(uint32_t index, unsigned lanes);
  void record(const Site& site, LaneMask lanes, LaneValues operands);
  void pass_barrier();

  uint32_t index() const { return index_; }
  unsigned size() const { return lanes_.size(); }
  LaneMask active() const { return active_; }
  LaneState state(unsigned lane) const;
  bool has_started() const { return has_started_; }
  bool has_finished() const { return finished_ == engine::all_lanes(size()); }
  bool can_run() const { return (finished_ | at_barrier_) != engine::all_lanes(size()); }
  /// The lane that best stands for where the subgroup is.
  unsigned leader() const;

  /// Where a lane is, or last was; innermost first.
  std::vector<const SourcePosition*> frames(unsigned lane) const;
  /// The first of them, or null.
  const SourcePosition* position(unsigned lane) const;
  /// How many frames it is in now.
  unsigned depth(unsigned lane) const;
  /// What the last Declare of a variable gave for a lane; nothing if there was none.
  std::optional<uint64_t> word(uint32_t variable, unsigned lane) const;

  /// The user has been shown the site that it is at, so a breakpoint there is no news.
  bool is_seen = false;

 private:
  struct Lane {
    const Site* at = nullptr;
    const Site* next = nullptr;      ///< Where it waits, if it is left behind.
    std::vector<const Site*> calls;  ///< Null for one from code that has no lines.
    bool is_in_frame = false;        ///< If not, `at` is where it last was.
  };
  struct Words {
    LaneMask known = 0;
    std::vector<uint64_t> of_lane;
  };

  const Site* shown_site(unsigned lane) const;
  void declare(const Site& site, LaneMask lanes, LaneValues operands);

  uint32_t index_ = 0;
  std::vector<Lane> lanes_;
  std::vector<Words> variables_;
  std::vector<uint32_t> declared_;
  LaneMask active_ = 0;
  LaneMask at_barrier_ = 0;
  LaneMask past_barrier_ = 0;
  LaneMask finished_ = 0;
  bool has_started_ = false;
};

struct Group {
  const LaunchPlan* plan = nullptr;
  Size3 id{};
  Size3 size{};
  std::vector<Subgroup> subgroups;
  const Runner* runner = nullptr;

  Size3 local_id(uint32_t subgroup, unsigned lane) const;
  Size3 global_id(uint32_t subgroup, unsigned lane) const;
};

/// A subgroup, by numbers that outlast it.
struct SubgroupId {
  Size3 group{};
  uint32_t index = 0;

  bool operator==(const SubgroupId&) const = default;
  bool is(const Group& other_group, const Subgroup& subgroup) const {
    return index == subgroup.index() && group == other_group.id;
  }
};

}  // namespace lockstep::debug
