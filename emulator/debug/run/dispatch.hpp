#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "emulator/debug/code/symbols.hpp"
#include "emulator/debug/run/group.hpp"

namespace lockstep::debug {

/// A subgroup at a site.
struct Visit {
  Group& group;
  Subgroup& subgroup;
  const Site& site;
  LaneMask lanes;
  LaneValues operands;
};

/// Decides when to stop. Nothing runs until a call returns.
class Supervisor {
 public:
  virtual void visit(const Visit& visit) = 0;
  virtual void fault(Group& group, Subgroup& subgroup, unsigned lane, const std::string& message) = 0;
  virtual void end_group(const Group& group) = 0;

 protected:
  ~Supervisor() = default;
};

/// One launch under the debugger. Only one subgroup runs at a time, so the others hold still to be looked at.
///
/// Left alone, work-groups run in order on the caller's thread, and their subgroups in order between
/// barriers. To bring one forward, the running subgroup waits where it is: within a work-group by yielding,
/// and across work-groups by handing the turn to a thread that the other is given for itself.
class Dispatch {
 public:
  Dispatch(const LaunchPlan& plan, const Symbols& symbols, Supervisor& supervisor);
  ~Dispatch();

  /// Gives what the device threw, if that ended the launch early.
  std::exception_ptr run();

  /// The subgroup runs next, if it can. One that is kept in favour also does so after each barrier.
  void favour(const SubgroupId& subgroup, bool is_kept);

  /// Null unless it has started and has not finished.
  Group* find_group(const Size3& id);
  std::vector<const Group*> live_groups() const;
  bool has_finished(const Size3& id);
  uint64_t finished_groups() const { return finished_; }

  const LaunchPlan& plan;
  const Symbols& symbols;

 private:
  class Strand;
  /// A grid's index, and a work-group's turn in that grid. These sort in the order of running.
  using Ticket = std::pair<size_t, uint64_t>;

  Ticket ticket_of(const Size3& id) const;
  void run_group(Strand& strand, Ticket ticket);
  Strand* find_strand(const Size3& id);
  Strand& start_early(const Size3& id);
  void await_turn(Strand& strand, const Subgroup& subgroup);
  void share_time(Strand& strand);
  void hand_over(Strand& to);
  void await(Strand& strand);

  Supervisor& supervisor_;
  std::list<Strand> strands_;  ///< The first is the caller's thread.
  Ticket next_;
  std::map<Ticket, Strand*> early_;
  uint64_t finished_ = 0;
  std::optional<SubgroupId> wanted_;
  std::optional<SubgroupId> favoured_;
  uint64_t requests_ = 0;  ///< Counts the calls of favour().
  uint64_t rounds_ = 0;
  std::exception_ptr failure_;

  std::mutex mutex_;
  std::condition_variable turn_changed_;
  Strand* turn_ = nullptr;
};

}  // namespace lockstep::debug
