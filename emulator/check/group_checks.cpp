#include "emulator/check/group_checks.hpp"

#include <fmt/core.h>

#include <utility>

namespace lockstep::check {
namespace {

using engine::LaneMask;

unsigned count_lanes(LaneMask lanes) {
  return std::popcount(static_cast<uint64_t>(lanes)) + std::popcount(static_cast<uint64_t>(lanes >> 64));
}

}  // namespace

void GroupChecks::begin_group() {
  const unsigned subgroups = (context_.items + context_.subgroup_size - 1) / context_.subgroup_size;
  waiting_at_ = nullptr;
  arrived_.assign(subgroups, 0);
  calls_.clear();
  copies_.clear();
  finished_copies_ = 0;
  copies_started_.clear();
  copy_times_.resize(subgroups);
}

void GroupChecks::end_group() {
  // A work-group that is stuck at its barriers has been reported already.
  if (waiting_at_ != nullptr || !wants_barriers()) return;
  uint64_t number = finished_copies_;
  for (const Copy& copy : copies_) {
    check_all_started(copy, number++);
    if (copy.is_awaited) continue;
    context_.reporter.report(
        "barrier", {copy.call.site->location, FaultKey::Divergence}, copy.call.item,
        [](Finding&) { return "the kernel ends without waiting for this asynchronous copy"; });
  }
}

LaneMask GroupChecks::present_lanes(unsigned subgroup) const {
  return engine::all_lanes(
      std::min(context_.subgroup_size, context_.items - subgroup * context_.subgroup_size));
}

void GroupChecks::arrive(const Event& event) {
  const engine::LaneValues& trips = event.operands[0];
  const unsigned first = engine::first_lane(event.lanes);
  if (waiting_at_ == nullptr) {
    waiting_at_ = &event.site;
    trips_ = trips[first];
    first_arrival_ = context_.item(first);
  }
  arrived_[context_.subgroup] |= event.lanes;
  if (waiting_at_ != &event.site || !wants_barriers()) return;
  engine::for_each_lane(trips.is_uniform && trips[0] == trips_ ? 0 : event.lanes, [&](unsigned lane) {
    if (trips[lane] == trips_) return;
    context_.report("barrier", {event.site.location, FaultKey::Divergence}, lane, [&](Finding&) {
      return fmt::format("this barrier is reached in a different iteration of a loop than by {}",
                         context_.reporter.name(first_arrival_));
    });
  });
}

void GroupChecks::depart(const Event& event) {
  // The first to leave closes the barrier for all.
  if ((arrived_[context_.subgroup] & event.lanes) == 0) return;
  waiting_at_ = nullptr;
  for (unsigned subgroup = 0; subgroup < arrived_.size() && wants_barriers(); ++subgroup) {
    const LaneMask missing = present_lanes(subgroup) & ~arrived_[subgroup];
    engine::for_each_lane(missing, [&](unsigned lane) {
      context_.reporter.running = context_.item(engine::first_lane(event.lanes));
      const WorkItem item{context_.group, subgroup * context_.subgroup_size + lane};
      context_.reporter.report("barrier", {event.site.location, FaultKey::Divergence}, item, [&](Finding&) {
        unsigned arrivals = 0;
        for (const LaneMask lanes : arrived_) arrivals += count_lanes(lanes);
        return fmt::format("only {} of the work-group's {} work-items reach this barrier; it is skipped",
                           arrivals, context_.items);
      });
    });
  }
  std::ranges::fill(arrived_, 0);
  calls_.clear();
  order_.barrier(event.site.note);

  for (const Copy& copy : copies_) {
    if (copy.is_awaited) order_.finish_copy(copy.time);
  }
  for (; !copies_.empty() && copies_.front().is_awaited; copies_.pop_front())
    check_all_started(copies_.front(), finished_copies_++);
}

void GroupChecks::check_converged(const Event& event) {
  const LaneMask present = present_lanes(context_.subgroup);
  if (event.lanes == present || context_.launch.is_deadlocked) return;
  const bool is_barrier = event.site.note.number != 0;
  context_.report(is_barrier ? "barrier" : "subgroup", {event.site.location, FaultKey::Divergence},
                  engine::first_lane(event.lanes), [&](Finding&) {
                    return fmt::format("only {} of the subgroup's {} lanes reach this {}; lane {} is missing",
                                       count_lanes(event.lanes), count_lanes(present),
                                       is_barrier ? "barrier" : "operation, which needs them all",
                                       engine::first_lane(present & ~event.lanes));
                  });
}

GroupChecks::Call GroupChecks::call_of(const Event& event, unsigned lane) const {
  Call call{&event.site, {}, context_.item(lane)};
  for (const engine::LaneValues operand : event.operands) call.arguments.push_back(operand[lane]);
  return call;
}

void GroupChecks::check_agreement(const char* kind, const char* what, const Event& event, LaneMask lanes,
                                  const Call& first) {
  engine::for_each_lane(lanes, [&](unsigned lane) {
    const auto in_lane = [&](const engine::LaneValues& operand) { return operand[lane]; };
    if (first.site == &event.site && std::ranges::equal(event.operands, first.arguments, {}, in_lane)) return;
    context_.report(kind, {event.site.location, FaultKey::Disagreement}, lane, [&](Finding& finding) {
      if (first.site != &event.site)
        context_.reporter.add_note(finding, first.site->location, "the other is here");
      const std::string values =
          first.arguments.size() == 1 && event.site.kind == Site::BroadcastId
              ? fmt::format(" ({}, not {})", event.operands[0][lane], first.arguments[0])
              : "";
      return fmt::format("{}{} differs from that of {}", what, values, context_.reporter.name(first.item));
    });
  });
}

void GroupChecks::check_agreement_at_barrier(const char* kind, const char* what, const Event& event) {
  if (!calls_.contains(event.number))
    calls_.emplace(event.number, call_of(event, engine::first_lane(event.lanes)));
  check_agreement(kind, what, event, event.lanes, calls_.at(event.number));
}

void GroupChecks::check_in_group(const Event& event) {
  const unsigned lane = engine::first_lane(event.lanes);
  for (size_t axis = 0; axis < std::min<size_t>(event.operands.size(), 3); ++axis) {
    const uint64_t id = event.operands[axis][lane];
    const uint64_t size = event.operands.size() == 1 ? context_.items : context_.worker.local_size()[axis];
    if (id < size) continue;
    context_.report("subgroup", {event.site.location, FaultKey::MissingItem}, lane, [&](Finding& finding) {
      finding.accesses = {event.site.location};
      return fmt::format("a value is taken from local id {}, where the work-group's size is {}", id, size);
    });
  }
}

void GroupChecks::check_broadcast_id(const Event& event) {
  constexpr const char* kWhat = "the id to take a value from";
  if (event.site.note.scope == isa::Scope::WorkGroup) {
    check_in_group(event);
    return check_agreement_at_barrier("subgroup", kWhat, event);
  }
  const engine::LaneValues& id = event.operands[0];
  if (id.is_uniform) return;
  const unsigned first = engine::first_lane(event.lanes);
  uint64_t differences = 0;
  for_lanes(event.lanes, [&](unsigned lane) { differences |= id.words[lane] ^ id.words[first]; });
  if (differences != 0) check_agreement("subgroup", kWhat, event, event.lanes, call_of(event, first));
}

void GroupChecks::check_cluster(const Event& event) {
  const engine::LaneValues size = event.operands[0];
  engine::for_each_lane(size.is_uniform ? event.lanes & -event.lanes : event.lanes, [&](unsigned lane) {
    const uint64_t first = size[engine::first_lane(event.lanes)];
    if (std::has_single_bit(size[lane]) && size[lane] <= context_.subgroup_size && size[lane] == first)
      return;
    context_.report("subgroup", {event.site.location, FaultKey::BadCluster}, lane, [&](Finding&) {
      if (size[lane] != first)
        return fmt::format("the cluster size is {} in one lane and {} in another", first, size[lane]);
      if (!std::has_single_bit(first)) return fmt::format("the cluster size {} is not a power of two", first);
      return fmt::format("the cluster size {} is larger than the subgroup size {}", first,
                         context_.subgroup_size);
    });
  });
}

/// Each work-item's nth copy is one and the same.
void GroupChecks::start_copy(const Event& event) {
  copies_started_.resize(context_.items);
  engine::for_each_lane(event.lanes, [&](unsigned lane) {
    uint64_t& number = copies_started_[context_.item(lane).number];
    number = std::max(number, finished_copies_);
    if (number - finished_copies_ == copies_.size()) {
      const uint64_t joined = event.operands.back()[lane];
      copies_.push_back({call_of(event, lane), order_.start_copy(), joined != 0 ? joined : number + 1});
    }
    Copy& copy = copies_[number++ - finished_copies_];
    ++copy.starters;
    copy_times_[context_.subgroup] = copy.time;
    event.results[lane] = copy.event;
    if (wants_barriers())
      check_agreement("barrier", "this asynchronous copy", event, LaneMask{1} << lane, copy.call);
  });
}

void GroupChecks::wait(const Event& event) {
  if (wants_barriers()) check_agreement_at_barrier("barrier", "the event to wait for", event);
  for (Copy& copy : copies_) {
    engine::for_each_lane(event.lanes, [&](unsigned lane) {
      copy.is_awaited |= event.operands.empty() || event.operands[0][lane] == copy.event;
    });
  }
}

void GroupChecks::check_all_started(const Copy& copy, uint64_t number) {
  if (copy.starters == context_.items || !wants_barriers()) return;
  const auto missing = static_cast<uint32_t>(
      std::ranges::find_if(copies_started_, [&](uint64_t started) { return started <= number; }) -
      copies_started_.begin());
  context_.reporter.report(
      "barrier", {copy.call.site->location, FaultKey::Divergence}, {context_.group, missing % context_.items},
      [&](Finding&) {
        return fmt::format(
            "only {} of the work-group's {} work-items start this asynchronous copy; it is skipped",
            copy.starters, context_.items);
      });
}

}  // namespace lockstep::check
