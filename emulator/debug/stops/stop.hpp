#pragma once

#include "emulator/debug/run/dispatch.hpp"
#include "emulator/debug/run/viewpoint.hpp"

namespace lockstep::debug {

/// One frame of one lane. It holds only while the kernel stands still.
struct Cursor {
  const SourcePosition* position() const {
    if (level == 0) return subgroup->position(lane);
    return subgroup->frames(lane).at(level);
  }
  Viewpoint viewpoint(const Symbols& symbols) const { return {symbols, *group, *subgroup, lane, position()}; }
  SubgroupId subgroup_id() const { return {group->id, subgroup->index()}; }

  Group* group = nullptr;
  Subgroup* subgroup = nullptr;
  unsigned lane = 0;
  unsigned level = 0;
};

/// A reason to stop, and the lanes that it is about.
struct Stop {
  Stopped event;  ///< But for its focus and its news.
  Group* group;
  Subgroup* subgroup;
  LaneMask lanes;
};

/// Joins a hit to any that came before it at the same site. The lanes narrow to those that both are about, if
/// there are some.
void add_hit(Stop hit, std::optional<Stop>& first);

/// What a breakpoint and a watchpoint share: a condition, and a count of hits.
class Trigger {
 public:
  Trigger(const Breakpoint& breakpoint, const Symbols& symbols, const SourcePosition* position);

  /// Counts a hit if the condition holds in any of the stop's lanes. If that is to stop the kernel, narrows
  /// the lanes to those and adds itself to the event.
  bool fires(Stop& stop, const Symbols& symbols, Conveniences& conveniences, News& news);

  const std::optional<Expression>& condition() const { return condition_; }

 private:
  uint32_t id_;
  uint64_t ignore_;
  std::optional<Expression> condition_;
};

}  // namespace lockstep::debug
