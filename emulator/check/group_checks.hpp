#pragma once

#include <deque>

#include "emulator/check/context.hpp"

namespace lockstep::check {

/// Checks what the work-items of a work-group, or the lanes of a subgroup, must do together.
class GroupChecks {
 public:
  GroupChecks(Context& context, Order& order) : context_(context), order_(order) {}

  void begin_group();
  void end_group();

  void arrive(const Event& event);
  void depart(const Event& event);
  /// The barrier at which work-items are waiting, or null.
  const Site* current_barrier() const { return waiting_at_; }

  void check_converged(const Event& event);
  void check_broadcast_id(const Event& event);
  void check_cluster(const Event& event);

  /// Gives each lane the copy's event.
  void start_copy(const Event& event);
  void wait(const Event& event);
  /// Of the copy that the running subgroup has started last.
  uint64_t copy_time() const { return copy_times_[context_.subgroup]; }

 private:
  /// What the first work-item to come to some call passed to it.
  struct Call {
    const Site* site;
    std::vector<uint64_t> arguments;
    WorkItem item;
  };

  struct Copy {
    Call call;
    uint64_t time;
    uint64_t event;
    uint32_t starters = 0;
    bool is_awaited = false;
  };

  engine::LaneMask present_lanes(unsigned subgroup) const;
  Call call_of(const Event& event, unsigned lane) const;
  /// Reports the lanes that do not make the same call.
  void check_agreement(const char* kind, const char* what, const Event& event, engine::LaneMask lanes,
                       const Call& first);
  void check_agreement_at_barrier(const char* kind, const char* what, const Event& event);
  void check_in_group(const Event& event);
  void check_all_started(const Copy& copy, uint64_t number);
  bool wants_barriers() const { return context_.wants(Check::Barrier) && !context_.launch.is_deadlocked; }

  Context& context_;
  Order& order_;

  // The barrier that is being gathered at.
  const Site* waiting_at_ = nullptr;
  uint64_t trips_ = 0;
  WorkItem first_arrival_{};
  std::vector<engine::LaneMask> arrived_;  // By subgroup.
  std::map<uint32_t, Call> calls_;         // By site, of those that all must make before it.

  std::deque<Copy> copies_;  // Since the oldest that is unfinished.
  uint64_t finished_copies_ = 0;
  std::vector<uint64_t> copies_started_;  // By work-item; empty until one starts.
  std::vector<uint64_t> copy_times_;      // By subgroup.
};

}  // namespace lockstep::check
