#include "emulator/debug/run/dispatch.hpp"

#include <algorithm>
#include <thread>

#include "isa/error.hpp"

namespace lockstep::debug {
namespace {

/// A work-group that may be waiting for another gives way after this many rounds of loops.
constexpr uint64_t kRoundsPerTurn = 1 << 12;

}  // namespace

/// A thread that runs work-groups.
class Dispatch::Strand final : public Listener {
 public:
  explicit Strand(Dispatch& dispatch) : dispatch_(dispatch) {}

  void visit(uint32_t number, uint32_t index, LaneMask lanes, LaneValues operands) override {
    const Site& site = dispatch_.symbols.site(number);
    Subgroup& subgroup = group.subgroups[index];
    if (site.kind == Site::Kind::PastBarrier &&
        subgroup.state(engine::first_lane(lanes)) == LaneState::AtBarrier) {
      for (Subgroup& each : group.subgroups) each.pass_barrier();
      if (dispatch_.favoured_ && dispatch_.favoured_->group == group.id)
        dispatch_.wanted_ = dispatch_.favoured_;
    }
    subgroup.record(site, lanes, operands);
    if (site.kind == Site::Kind::Declare) return;
    if (site.kind == Site::Kind::Loop) dispatch_.share_time(*this);
    if (site.kind == Site::Kind::Line || site.kind == Site::Kind::Loop) dispatch_.await_turn(*this, subgroup);
    const uint64_t requests = dispatch_.requests_;
    dispatch_.supervisor_.visit({group, subgroup, site, lanes, operands});
    if (dispatch_.requests_ != requests) dispatch_.await_turn(*this, subgroup);
  }

  void fault(uint32_t index, unsigned lane, const std::string& message) override {
    dispatch_.supervisor_.fault(group, group.subgroups[index], lane, message);
  }

  Group group;
  bool is_busy = false;
  std::unique_ptr<Runner> runner;
  size_t grid = 0;  ///< The runner's.
  std::thread thread;

 private:
  Dispatch& dispatch_;
};

Dispatch::Dispatch(const LaunchPlan& plan, const Symbols& symbols, Supervisor& supervisor)
    : plan(plan), symbols(symbols), supervisor_(supervisor), turn_(&strands_.emplace_back(*this)) {}

Dispatch::~Dispatch() = default;

std::exception_ptr Dispatch::run() {
  Strand& own = strands_.front();
  const auto finish = [&](Strand& other) {
    while (other.is_busy) {
      hand_over(other);
      await(own);
    }
  };
  for (size_t grid = 0; grid < plan.grids.size(); ++grid) {
    for (uint64_t index = 0; index < volume(plan.grids[grid].count) && !failure_; ++index) {
      next_ = {grid, index + 1};
      const auto early = early_.find({grid, index});
      early != early_.end() ? finish(*early->second) : run_group(own, {grid, index});
    }
  }
  for (Strand& strand : strands_) {
    finish(strand);
    if (strand.thread.joinable()) strand.thread.join();
  }
  return failure_;
}

void Dispatch::run_group(Strand& strand, Ticket ticket) {
  const LaunchPlan::Grid& grid = plan.grids[ticket.first];
  Group& group = strand.group;
  group.plan = &plan;
  group.id = split_index(plan.shuffle ? plan.shuffle(grid, ticket.second) : ticket.second, grid.count);
  for (size_t axis = 0; axis < 3; ++axis) group.id[axis] += grid.origin[axis];
  group.size = grid.local;
  strand.is_busy = true;
  try {
    const uint64_t items = volume(grid.local);
    group.subgroups.resize((items + plan.subgroup_size - 1) / plan.subgroup_size);
    for (uint32_t index = 0; index < group.subgroups.size(); ++index)
      group.subgroups[index].reset(
          index, std::min<uint64_t>(plan.subgroup_size, items - index * plan.subgroup_size));
    if (!strand.runner || strand.grid != ticket.first) {
      strand.runner.reset();
      strand.runner = plan.make_runner(strand.grid = ticket.first, strand);
    }
    group.runner = strand.runner.get();
    strand.runner->run(ticket.second);
  } catch (...) {
    failure_ = std::current_exception();
  }
  strand.is_busy = false;
  ++finished_;
  supervisor_.end_group(group);
}

Dispatch::Ticket Dispatch::ticket_of(const Size3& id) const {
  for (size_t index = 0; index < plan.grids.size(); ++index) {
    const LaunchPlan::Grid& grid = plan.grids[index];
    const Size3 inner = {id[0] - grid.origin[0], id[1] - grid.origin[1], id[2] - grid.origin[2]};
    if (!std::ranges::equal(inner, grid.count, std::less())) continue;
    const uint64_t number = linear_index(inner, grid.count);
    uint64_t turn = plan.shuffle ? 0 : number;
    while (plan.shuffle && plan.shuffle(grid, turn) != number) ++turn;
    return {index, turn};
  }
  throw InternalError("a work-group is in no grid");
}

Dispatch::Strand* Dispatch::find_strand(const Size3& id) {
  const auto found =
      std::ranges::find_if(strands_, [&](const Strand& each) { return each.is_busy && each.group.id == id; });
  return found != strands_.end() ? &*found : nullptr;
}

Group* Dispatch::find_group(const Size3& id) {
  Strand* strand = find_strand(id);
  return strand != nullptr ? &strand->group : nullptr;
}

std::vector<const Group*> Dispatch::live_groups() const {
  std::vector<const Group*> groups;
  for (const Strand& strand : strands_) {
    if (strand.is_busy) groups.push_back(&strand.group);
  }
  std::ranges::sort(groups, {},
                    [&](const Group* group) { return linear_index(group->id, plan.group_count); });
  return groups;
}

bool Dispatch::has_finished(const Size3& id) {
  const Ticket ticket = ticket_of(id);
  return find_strand(id) == nullptr && (ticket < next_ || early_.contains(ticket));
}

void Dispatch::favour(const SubgroupId& subgroup, bool is_kept) {
  ++requests_;
  wanted_ = subgroup;
  favoured_ = is_kept ? wanted_ : std::nullopt;
}

Dispatch::Strand& Dispatch::start_early(const Size3& id) {
  const Ticket ticket = ticket_of(id);
  Strand& strand = strands_.emplace_back(*this);
  strand.thread = std::thread([this, &strand, ticket] {
    await(strand);
    run_group(strand, ticket);
    strand.runner.reset();
    hand_over(strands_.front());
  });
  return *(early_[ticket] = &strand);
}

void Dispatch::await_turn(Strand& strand, const Subgroup& subgroup) {
  while (wanted_) {
    const auto [group, index] = *wanted_;
    if (group != strand.group.id && !has_finished(group)) {
      Strand* other = find_strand(group);
      hand_over(other != nullptr ? *other : start_early(group));
      await(strand);
    } else if (group == strand.group.id && index != subgroup.index() &&
               strand.group.subgroups[index].can_run()) {
      strand.runner->yield();
    } else {
      wanted_.reset();
    }
  }
}

void Dispatch::share_time(Strand& strand) {
  if (!plan.may_wait || early_.empty() || ++rounds_ % kRoundsPerTurn != 0) return;
  auto next = std::ranges::find_if(strands_, [&](const Strand& each) { return &each == &strand; });
  next = std::find_if(++next, strands_.end(), [](const Strand& each) { return each.is_busy; });
  hand_over(next != strands_.end() ? *next : strands_.front());
  await(strand);
}

void Dispatch::hand_over(Strand& to) {
  const std::lock_guard lock(mutex_);
  turn_ = &to;
  turn_changed_.notify_all();
}

void Dispatch::await(Strand& strand) {
  std::unique_lock lock(mutex_);
  turn_changed_.wait(lock, [&] { return turn_ == &strand; });
}

}  // namespace lockstep::debug
