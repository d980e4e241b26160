#include "emulator/check/worker_checker.hpp"

#include "emulator/check/deadlock.hpp"
#include "emulator/check/group_checks.hpp"
#include "emulator/check/memory_checks.hpp"

namespace lockstep::check {
namespace {

/// Hands each event to the check that it concerns.
class WorkerChecker final : public engine::WorkerObserver {
 public:
  WorkerChecker(LaunchState& launch, const engine::Worker& worker) : context_{launch, worker} {}
  WorkerChecker(const WorkerChecker&) = delete;
  WorkerChecker& operator=(const WorkerChecker&) = delete;
  ~WorkerChecker() override { context_.reporter.hand_over(context_.launch.findings); }

  void begin_group() override {
    context_.group = engine::linear_index(context_.worker.group_id(), context_.worker.group_count());
    context_.items = engine::volume(context_.worker.local_size());
    memory_.begin_group();
    group_.begin_group();
    deadlock_.note_progress();
  }

  void end_group() override { group_.end_group(); }

  bool observe(const engine::Observation& observation, unsigned subgroup) override {
    const uint32_t number = observation.instruction.as<isa::Probe>().site;
    const Site& site = context_.sites[number];
    const Event event{number, site, observation.lanes, observation.operands, observation.results};
    context_.subgroup = subgroup;
    switch (site.kind) {
      case Site::Read:
      case Site::Write:
      case Site::Exchange:
      case Site::Update:
      case Site::Acquire:
      case Site::Alignment:
      case Site::Settled:
      case Site::Variable: return memory_.visit(event, site.is_async ? group_.copy_time() : order().now());
      case Site::Use:
        engine::for_each_lane(event.lanes, [&](unsigned lane) {
          undefined_.report(site, site.effect, event.operands[0][lane], lane);
        });
        break;
      case Site::Fence:
        engine::for_each_lane(event.lanes,
                              [&](unsigned lane) { order().fence(context_.item(lane).number, site.note); });
        order().tick();
        break;
      case Site::Arrival: group_.arrive(event); break;
      case Site::Departure: group_.depart(event); break;
      case Site::SubgroupBarrier: order().subgroup_barrier(subgroup, site.note.memory); break;
      case Site::Converged: group_.check_converged(event); break;
      case Site::BroadcastId: group_.check_broadcast_id(event); break;
      case Site::Cluster: group_.check_cluster(event); break;
      case Site::Copy: group_.start_copy(event); return true;
      case Site::Wait: group_.wait(event); break;
      case Site::Watch: deadlock_.watch(event); break;
      case Site::Trip:
        std::fill_n(event.results, context_.subgroup_size, 1);
        return deadlock_.finish_trip(event);
      case Site::Shuffle: break;
    }
    return false;
  }

  bool takes(const engine::Fault& fault) override {
    if (context_.launch.setup.kinds == Check::None) return false;
    const bool is_access = has_trait(fault.site.op, isa::Memory);
    // Each access to a private variable's twin would repeat the fault of the variable's own.
    if (is_access && (fault.site.as<isa::Access>().marks & isa::Access::Kept) == 0) return true;
    context_.subgroup = context_.worker.subgroup();
    const FaultKey key{fault.site.location,
                       fault.fails_launch ? FaultKey::WriteOutOfBounds : FaultKey::OutOfBounds};
    context_.report(fault.kind, key, fault.lane, [&](Finding& finding) {
      finding.diagnostic.fails_launch = fault.fails_launch;
      if (is_access) Reporter::name(fault.locate(), finding);
      if (finding.diagnostic.kind != "barrier") return fault.describe();
      if (const Site* other = group_.current_barrier())
        context_.reporter.add_note(finding, other->location, "the others wait here");
      return std::string(
          "this barrier can never complete, as others in the work-group wait at a different one");
    });
    return true;
  }

 private:
  Order& order() { return memory_.order(); }

  Context context_;
  UndefinedUses undefined_{context_};
  MemoryChecks memory_{context_, undefined_};
  GroupChecks group_{context_, memory_.order()};
  DeadlockCheck deadlock_{context_};
};

}  // namespace

std::unique_ptr<engine::WorkerObserver> make_worker_checker(LaunchState& launch,
                                                            const engine::Worker& worker) {
  return std::make_unique<WorkerChecker>(launch, worker);
}

}  // namespace lockstep::check
