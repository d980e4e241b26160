#pragma once

#include "emulator/debug/stops/stop.hpp"

namespace lockstep::debug {

/// Where the kernel has been asked to go. It is a subgroup that is stepped, so it goes through both sides of
/// a branch that its lanes part at.
class Stepping {
 public:
  /// Goes on until something else stops it.
  Stepping() = default;
  /// To the next line that anything runs.
  static Stepping anywhere(Stopped::Reason reason = Stopped::Reason::Arrived);
  /// To the first line of a subgroup that has not started.
  static Stepping to_start(const SubgroupId& subgroup);
  /// Throws an InputError if that cannot be done from there.
  Stepping(const Resume& request, const Cursor& from, const Symbols& symbols);

  const std::optional<SubgroupId>& subgroup() const { return subgroup_; }
  /// Other subgroups run only to let this one get on, so their breakpoints do not count.
  bool is_about_another(const Visit& visit) const {
    return subgroup_ && !subgroup_->is(visit.group, visit.subgroup);
  }
  /// The variable that holds what the finished function has returned.
  std::optional<uint32_t> result() const { return result_; }

  std::optional<Stop> check(const Visit& visit);
  void end_group(const Group& group);

 private:
  bool has_arrived(const Site& site, const SourcePosition& here, unsigned depth);

  Resume::How how_ = Resume::How::Continue;
  Stopped::Reason reason_ = Stopped::Reason::Arrived;
  std::optional<SubgroupId> subgroup_;
  LaneMask lanes_ = ~LaneMask{0};  ///< Of which one must be active.
  const SourcePosition* from_ = nullptr;
  unsigned depth_ = 0;
  std::vector<const Site*> targets_;
  std::optional<uint32_t> result_;
};

}  // namespace lockstep::debug
