#include "emulator/device/dispatch/debugged.hpp"

#include <fmt/core.h>

#include <set>

#include "emulator/debug/debugger.hpp"
#include "emulator/device/dispatch/group_runner.hpp"
#include "emulator/device/dispatch/shuffle.hpp"
#include "emulator/device/float_environment.hpp"
#include "isa/error.hpp"

namespace lockstep::device {
namespace {

/// The places that have faulted in a launch. The debugger stops once at each.
using FaultSites = std::set<std::pair<isa::Location, isa::Op>>;

/// Once a kernel has been interpreted for this many visits, a fraction of a second, it is compiled.
constexpr uint64_t kMostInterpretedVisits = 1 << 20;

class Relay final : public engine::WorkerObserver {
 public:
  Relay(const engine::Worker& worker, debug::Listener& listener, FaultSites& faults, uint64_t& visits)
      : worker_(worker), listener_(listener), faults_(faults), visits_(visits) {}

  bool observe(const engine::Observation& observation, unsigned subgroup) override {
    ++visits_;
    listener_.visit(observation.instruction.as<isa::Probe>().site, subgroup, observation.lanes,
                    observation.operands.empty() ? engine::LaneValues{} : observation.operands[0]);
    return false;
  }

  bool takes(const engine::Fault& fault) override {
    if (faults_.emplace(fault.site.location, fault.site.op).second)
      listener_.fault(fault.subgroup.value_or(worker_.subgroup()), fault.lane,
                      fmt::format("[{}] {}", fault.kind, fault.describe()));
    return false;
  }

 private:
  const engine::Worker& worker_;
  debug::Listener& listener_;
  FaultSites& faults_;
  uint64_t& visits_;
};

class DebuggedRunner final : public debug::Runner, engine::Observer {
 public:
  DebuggedRunner(const GridRun& run, Variants& variants, debug::Listener& listener, FaultSites& faults)
      : run_(run), variants_(variants), listener_(listener), faults_(faults) {}

  void run(uint64_t turn) override {
    const Engine engine = run_.launch.engine;
    const bool compiles = engine == Engine::Jit ||
                          (engine == Engine::Auto && variants_.debugger_visits > kMostInterpretedVisits);
    if (!runner_ || compiles != is_compiled_) {
      runner_.reset();
      variant_ = compiles ? variants_.compile(run_.inputs) : variants_.interpreted();
      runner_.emplace(run_, *variant_, static_cast<engine::Observer*>(this));
      is_compiled_ = compiles;
    }
    runner_->run(turn, turn + 1);
  }

  void yield() override { runner_->yield(); }

  Region find(uint64_t address) const override {
    const GroupMemory& memory = runner_->memory();
    const Allocation found = memory.find_in_group(address);
    return {found.base, found.size,
            found == kSystemMemory ? isa::Space::Generic : memory.space_of(found.base)};
  }

 private:
  std::unique_ptr<engine::WorkerObserver> attach(const engine::Worker& worker) override {
    return std::make_unique<Relay>(worker, listener_, faults_, variants_.debugger_visits);
  }

  const GridRun& run_;
  Variants& variants_;
  debug::Listener& listener_;
  FaultSites& faults_;
  DefaultFloatEnvironment environment_;
  std::shared_ptr<const Variant> variant_;
  bool is_compiled_ = false;
  std::optional<GroupRunner> runner_;
};

}  // namespace

bool is_debugged() { return debug::Debugger::attached() != nullptr; }

void prepare_for_debugger(isa::PreparedKernel& kernel) {
  kernel.polls = true;
  kernel.accumulators.clear();
}

DebuggedLaunch::Part::Part(const GridRun& original, std::shared_ptr<Variants> code)
    : inputs(original.inputs),
      run{original.program, original.kernel, original.prepared,
          original.launch,  original.tiling, original.grid,
          original.globals, inputs,          original.local_argument_bytes,
          original.findings},
      variants(std::move(code)) {}

void DebuggedLaunch::add(const GridRun& run, std::shared_ptr<Variants> variants) {
  ensure(run.launch.exact_subgroups, "the debugger needs one subgroup to a wave");
  parts_.push_back(std::make_unique<Part>(run, std::move(variants)));
}

void DebuggedLaunch::run(size_t kernel) const {
  if (parts_.empty()) return;
  const GridRun& run = parts_.front()->run;
  const Launch& launch = run.launch;
  debug::LaunchPlan plan{.dimensions = launch.range.dimensions,
                         .offset = launch.range.offset,
                         .global = launch.range.global,
                         .local = run.tiling.local,
                         .group_count = run.tiling.count,
                         .subgroup_size = launch.subgroup_size,
                         .may_wait = run.prepared.sees_lockstep};
  for (const auto& part : parts_)
    plan.grids.push_back({part->run.grid.local, part->run.grid.count, part->run.grid.origin});
  if (launch.seed) {
    plan.shuffle = [&](const debug::LaunchPlan::Grid& grid, uint64_t turn) {
      return shuffled(turn, volume(grid.count), *launch.seed);
    };
  }
  FaultSites faults;
  plan.make_runner = [&](size_t grid, debug::Listener& listener) {
    return std::make_unique<DebuggedRunner>(parts_[grid]->run, *parts_[grid]->variants, listener, faults);
  };
  debug::Debugger::attached()->run(run.program, kernel, plan);
}

}  // namespace lockstep::device
