#include "emulator/debug/stops/stepping.hpp"

#include <algorithm>

#include "emulator/debug/error.hpp"

namespace lockstep::debug {

using How = Resume::How;

Stepping Stepping::anywhere(Stopped::Reason reason) {
  Stepping stepping;
  stepping.how_ = How::Step;
  stepping.reason_ = reason;
  return stepping;
}

Stepping Stepping::to_start(const SubgroupId& subgroup) {
  Stepping stepping = anywhere();
  stepping.subgroup_ = subgroup;
  return stepping;
}

Stepping::Stepping(const Resume& request, const Cursor& from, const Symbols& symbols)
    : how_(request.how), subgroup_(from.subgroup_id()) {
  const Subgroup& subgroup = *from.subgroup;
  if (subgroup.has_finished()) fail("This subgroup has finished. \"info subgroups\" shows the others.");
  if (request.follows_lane && subgroup.state(from.lane) != LaneState::Finished) lanes_ = lane_bit(from.lane);
  // A step starts from where the subgroup is, even if the lane in focus waits elsewhere.
  Cursor start = from;
  if (from.level == 0 && how_ != How::Finish && subgroup.state(from.lane) != LaneState::Active)
    start.lane = subgroup.leader();
  from_ = start.position();
  depth_ = subgroup.depth(start.lane) - start.level;

  if (how_ == How::Advance) {
    const Symbols::Found found = symbols.find(request.location);
    if (found.sites.empty()) fail("{}", found.absence);
    targets_ = found.sites;
  }
  if (how_ != How::Finish) return;
  if (depth_ <= 1) fail("\"finish\" has no meaning in the outermost frame. Use \"continue\".");
  reason_ = Stopped::Reason::Returned;
  for (const uint32_t index : symbols.variables_at(*from_)) {
    if (symbols.variables()[index].role == SourceVariable::Role::Result) result_ = index;
  }
}

bool Stepping::has_arrived(const Site& site, const SourcePosition& here, unsigned depth) {
  if (from_ == nullptr) return site.kind == Site::Kind::Line;
  if (depth < depth_ && (how_ == How::Finish || how_ == How::Advance)) return true;
  if (site.kind == Site::Kind::Returned) {
    // The step has come out into the middle of the caller's line, and goes on to the end of that.
    if (depth < depth_) std::tie(from_, depth_) = std::pair(&here, depth);
    return false;
  }
  const bool is_other_line = here.line != from_->line || here.file != from_->file;
  switch (how_) {
    case How::Step: return depth != depth_ || is_other_line;
    case How::Next: return depth < depth_ || (depth == depth_ && is_other_line);
    case How::Until: return depth < depth_ || (depth == depth_ && here.line > from_->line);
    default: return std::ranges::count(targets_, &site) != 0;
  }
}

std::optional<Stop> Stepping::check(const Visit& visit) {
  if (how_ == How::Continue || is_about_another(visit)) return std::nullopt;
  const Site::Kind kind = visit.site.kind;
  if (kind == Site::Kind::End && subgroup_ && visit.subgroup.has_finished()) end_group(visit.group);
  if (kind != Site::Kind::Line && kind != Site::Kind::Returned) return std::nullopt;
  const unsigned lane = engine::first_lane(visit.lanes);
  const SourcePosition* here = visit.subgroup.position(lane);
  if (here == nullptr || !has_arrived(visit.site, *here, visit.subgroup.depth(lane)) ||
      (visit.lanes & lanes_) == 0)
    return std::nullopt;
  return Stop{{reason_}, &visit.group, &visit.subgroup, visit.lanes};
}

void Stepping::end_group(const Group& group) {
  if (subgroup_ && subgroup_->group == group.id) *this = anywhere(Stopped::Reason::SubgroupEnded);
}

}  // namespace lockstep::debug
