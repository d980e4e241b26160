#include "emulator/device/dispatch/tiering.hpp"

#include <algorithm>
#include <cmath>

#include "isa/analysis/trip_counts.hpp"

namespace lockstep::device {
namespace {

constexpr Seconds kInterpretedStep(0.1e-9);  // One instruction for one work-item.
// An instruction costs as much for fewer lanes as for these.
constexpr uint64_t kFewestLanes = 16;
// The bounds on loops are high, so they must be this many times too long.
constexpr double kDoubtOfLoops = 40;
// A kernel that may be interpreted for this long takes so long to compile that its loops are trusted to end
// soon.
constexpr Seconds kSlowToCompile(3e-3);

std::optional<isa::Interval> range_of(isa::Query query, const GridRun& run) {
  const size_t axis = query.dimension;
  const auto exactly = [](int64_t value) { return isa::Interval{value, value}; };
  const auto below = [](int64_t end) { return isa::Interval{0, end - 1}; };
  const Range& range = run.launch.range;
  if (range.global[axis] >= isa::kSmallLaunch || range.offset[axis] >= isa::kSmallLaunch) return std::nullopt;
  switch (query.kind) {
    case isa::Query::GlobalId: return below(range.offset[axis] + range.global[axis]);
    case isa::Query::LocalId: return below(run.grid.local[axis]);
    case isa::Query::GroupId: return below(run.tiling.count[axis]);
    case isa::Query::GlobalSize: return exactly(range.global[axis]);
    case isa::Query::LocalSize: return exactly(run.grid.local[axis]);
    case isa::Query::EnqueuedLocalSize: return exactly(run.tiling.local[axis]);
    case isa::Query::GroupCount: return exactly(run.tiling.count[axis]);
    case isa::Query::GlobalOffset: return exactly(range.offset[axis]);
    case isa::Query::SubgroupSize: return exactly(run.launch.subgroup_size);
    case isa::Query::SubgroupId: return below((run.grid.group_size() - 1) / run.launch.subgroup_size + 1);
    case isa::Query::SubgroupLocalId: return below(run.launch.subgroup_size);
    default: return std::nullopt;
  }
}

Seconds longest_group(const GridRun& run, double unknown_trips) {
  const isa::Module& module = run.prepared.module;
  std::vector<uint64_t> arguments(module.functions[0].parameters.size());
  for (size_t index = 0; index < arguments.size(); ++index)
    arguments[index] = run.inputs[isa::input::argument(index)];
  const auto leaves = [&](const isa::Instruction& leaf) {
    return leaf.op == isa::Op::Query ? range_of(leaf.as<isa::Query>(), run) : std::nullopt;
  };
  const double steps = isa::most_steps(module, arguments, leaves, unknown_trips);
  const uint64_t width =
      run.prepared.sees_lockstep || run.launch.exact_subgroups ? run.launch.subgroup_size : isa::kMaxLanes;
  const uint64_t waves = (run.grid.group_size() - 1) / width + 1;
  return steps * waves * std::max(width, kFewestLanes) * kInterpretedStep;
}

}  // namespace

bool looks_long(const GridRun& run, Seconds longest_interpreted) {
  const isa::PreparedKernel& kernel = run.prepared;
  const double items = static_cast<double>(run.grid.groups()) * run.grid.group_size();
  // Work-groups that wait for each other need all the workers.
  if (kernel.polls && run.launch.range.local && run.grid.groups() > 1) return true;
  if (items * kernel.steps_outside_loops * kInterpretedStep > longest_interpreted) return true;
  const double unknown_trips = longest_interpreted > kSlowToCompile ? 2 : INFINITY;
  return kernel.has_loops && longest_group(run, unknown_trips) > kDoubtOfLoops * longest_interpreted;
}

}  // namespace lockstep::device
