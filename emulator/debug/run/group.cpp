#include "emulator/debug/run/group.hpp"

#include <cstring>
#include <utility>

namespace lockstep::debug {

using engine::for_each_lane;

void Subgroup::reset(uint32_t index, unsigned lanes) {
  index_ = index;
  lanes_.resize(lanes);
  for (Lane& lane : lanes_) {
    lane.at = lane.next = nullptr;
    lane.calls.clear();
    lane.is_in_frame = false;
  }
  for (const uint32_t variable : declared_) variables_[variable].known = 0;
  declared_.clear();
  active_ = at_barrier_ = past_barrier_ = finished_ = 0;
  has_started_ = is_seen = false;
}

void Subgroup::record(const Site& site, LaneMask lanes, LaneValues operands) {
  const auto each = [&](auto change) {
    for_each_lane(lanes, [&](unsigned index) { change(lanes_[index]); });
  };
  has_started_ = true;
  is_seen = false;
  active_ = lanes;
  switch (site.kind) {
    case Site::Kind::Line:
      return each([&](Lane& lane) {
        lane.at = &site;
        lane.next = site.next[1];
      });
    case Site::Kind::Branch:
      return for_each_lane(lanes,
                           [&](unsigned index) { lanes_[index].next = site.next[operands[index] & 1]; });
    case Site::Kind::Enter:
      return each([&](Lane& lane) {
        lane.calls.push_back(std::exchange(lane.is_in_frame, true) ? lane.at : nullptr);
        lane.at = &site;
        lane.next = site.next[1];
      });
    case Site::Kind::Leave:
      return each([&](Lane& lane) {
        lane.is_in_frame = lane.calls.back() != nullptr;
        if (lane.is_in_frame) lane.at = lane.calls.back();
        lane.next = nullptr;
        lane.calls.pop_back();
      });
    case Site::Kind::Returned: return each([&](Lane& lane) { lane.next = site.next[1]; });
    case Site::Kind::Declare: return declare(site, lanes, operands);
    case Site::Kind::Barrier: at_barrier_ |= std::exchange(active_, 0); return;
    case Site::Kind::PastBarrier: past_barrier_ &= ~lanes; return;
    case Site::Kind::End: finished_ |= std::exchange(active_, 0); return;
    default: return;
  }
}

void Subgroup::declare(const Site& site, LaneMask lanes, LaneValues operands) {
  if (variables_.size() <= site.variable) variables_.resize(site.variable + 1);
  Words& words = variables_[site.variable];
  if (words.known == 0) declared_.push_back(site.variable);
  words.known |= lanes;
  words.of_lane.resize(lanes_.size());
  for_each_lane(lanes, [&](unsigned lane) {
    words.of_lane[lane] = operands[lane];
    if (site.bytes != 0) std::memset(reinterpret_cast<void*>(operands[lane]), 0, site.bytes);
  });
}

void Subgroup::pass_barrier() { past_barrier_ = std::exchange(at_barrier_, 0); }

LaneState Subgroup::state(unsigned lane) const {
  const auto is_in = [&](LaneMask lanes) { return (lanes & lane_bit(lane)) != 0; };
  return !has_started_          ? LaneState::NotStarted
         : is_in(active_)       ? LaneState::Active
         : is_in(finished_)     ? LaneState::Finished
         : is_in(at_barrier_)   ? LaneState::AtBarrier
         : is_in(past_barrier_) ? LaneState::PastBarrier
                                : LaneState::Waiting;
}

unsigned Subgroup::leader() const {
  for (const LaneMask lanes : {active_, at_barrier_, past_barrier_, engine::all_lanes(size()) & ~finished_}) {
    if (lanes != 0) return engine::first_lane(lanes);
  }
  return 0;
}

const Site* Subgroup::shown_site(unsigned lane) const {
  const Lane& own = lanes_[lane];
  return own.next != nullptr && state(lane) == LaneState::Waiting ? own.next : own.at;
}

const SourcePosition* Subgroup::position(unsigned lane) const {
  const Site* site = shown_site(lane);
  return site != nullptr ? site->position : nullptr;
}

std::vector<const SourcePosition*> Subgroup::frames(unsigned lane) const {
  std::vector<const SourcePosition*> all = users_frames(position(lane));
  const std::vector<const Site*>& calls = lanes_[lane].calls;
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) {
    if (*call != nullptr) std::ranges::copy(users_frames((*call)->position), std::back_inserter(all));
  }
  return all;
}

unsigned Subgroup::depth(unsigned lane) const {
  const Lane& own = lanes_[lane];
  unsigned count = own.is_in_frame ? shown_site(lane)->frames : 0;
  for (const Site* call : own.calls) count += call != nullptr ? call->frames : 0;
  return count;
}

std::optional<uint64_t> Subgroup::word(uint32_t variable, unsigned lane) const {
  if (variable >= variables_.size() || (variables_[variable].known & lane_bit(lane)) == 0)
    return std::nullopt;
  return variables_[variable].of_lane[lane];
}

Size3 Group::local_id(uint32_t subgroup, unsigned lane) const {
  return split_index(uint64_t{subgroup} * plan->subgroup_size + lane, size);
}

Size3 Group::global_id(uint32_t subgroup, unsigned lane) const {
  Size3 global = local_id(subgroup, lane);
  for (size_t axis = 0; axis < 3; ++axis) global[axis] += plan->offset[axis] + id[axis] * plan->local[axis];
  return global;
}

}  // namespace lockstep::debug
