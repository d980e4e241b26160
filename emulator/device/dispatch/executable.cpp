#include "emulator/device/dispatch/executable.hpp"

#include <algorithm>
#include <map>

#include "emulator/device/dispatch/accumulation.hpp"
#include "emulator/device/dispatch/deadline.hpp"
#include "emulator/device/dispatch/debugged.hpp"
#include "emulator/device/dispatch/fields.hpp"
#include "emulator/device/dispatch/globals.hpp"
#include "emulator/device/dispatch/schedule.hpp"
#include "emulator/device/dispatch/width.hpp"
#include "emulator/device/float_environment.hpp"
#include "isa/passes/edit.hpp"

namespace lockstep::device {
namespace {

namespace input = isa::input;

// Shapes of launch that are remembered for each kernel.
constexpr size_t kMostShapes = 64;

isa::Specialization specialize(const isa::PreparedKernel& kernel, const Launch& launch, const Grid& grid,
                               bool overlap) {
  bool is_small = true;
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint64_t global = launch.range.global[axis];
    is_small &= global < isa::kSmallLaunch && launch.range.offset[axis] < isa::kSmallLaunch - global;
  }
  isa::Specialization specialization{
      .width = kernel.sees_lockstep || launch.exact_subgroups ? launch.subgroup_size : kAnyWidth,
      .subgroup_size = launch.subgroup_size,
      .local_size = grid.local,
      .is_small = is_small,
      .overhangs = grid.overhangs,
      .arguments_overlap = overlap,
      .copies_accumulators = !overlap && should_copy_accumulators(kernel, launch),
      .reaches_system_memory = launch.reaches_system_memory,
      .shuffles_waves = launch.seed.has_value(),
      .is_timed = launch.timeout > 0};
  arrange_lanes(kernel, specialization);
  return specialization;
}

}  // namespace

struct Executable::State {
  using Module = std::shared_ptr<const isa::Module>;

  struct PerKernel {
    std::once_flag once;
    std::shared_ptr<const isa::PreparedKernel> prepared;
    frontend::Kernel signature;  // With the fields.
    std::mutex mutex;
    std::vector<std::pair<isa::Specialization, std::shared_ptr<Variants>>> shapes;  // The newest last.
  };

  State(std::shared_ptr<const frontend::Program> source, DiskCache disk)
      : program(std::move(source)),
        globals(program->module),
        kernels(program->kernels.size()),
        cache(std::move(disk)) {}

  PerKernel& entry(size_t index, const Module& instrumented) {
    if (!instrumented) return kernels[index];
    const std::lock_guard lock(mutex);
    return instrumented_kernels[instrumented];
  }

  const isa::PreparedKernel& prepared(size_t index, const Module& instrumented = nullptr) {
    PerKernel& own = entry(index, instrumented);
    std::call_once(own.once, [&] {
      const frontend::Kernel& kernel = program->kernels[index];
      std::vector<bool> is_local;
      is_local.reserve(kernel.parameters.size());
      for (const auto& parameter : kernel.parameters)
        is_local.push_back(parameter.space == isa::Space::Local);
      const DefaultFloatEnvironment for_folding;
      isa::PreparedKernel made =
          isa::prepare_kernel(instrumented ? *instrumented : program->module,
                              instrumented ? 0 : kernel.function, is_local, aggregate_sizes(kernel));
      if (is_debugged()) prepare_for_debugger(made);
      own.prepared = std::make_shared<const isa::PreparedKernel>(std::move(made));
      own.signature = with_fields(kernel, own.prepared->fields);
    });
    return *own.prepared;
  }

  std::shared_ptr<Variants> variants(size_t index, const Launch& launch, const Grid& grid, bool overlap) {
    PerKernel& kernel = entry(index, launch.instrumented);
    const isa::Specialization shape = specialize(*kernel.prepared, launch, grid, overlap);
    const std::lock_guard lock(kernel.mutex);
    const auto found = std::ranges::find(kernel.shapes, shape, [](const auto& entry) { return entry.first; });
    if (found != kernel.shapes.end()) return found->second;
    if (kernel.shapes.size() == kMostShapes) kernel.shapes.erase(kernel.shapes.begin());
    auto made = std::make_shared<Variants>(
        kernel.prepared, roles_of(kernel.signature, kernel.prepared->module.functions[0]), shape, cache);
    return kernel.shapes.emplace_back(shape, std::move(made)).second;
  }

  std::shared_ptr<const frontend::Program> program;
  Globals globals;
  std::vector<PerKernel> kernels;
  DiskCache cache;
  std::mutex mutex;
  std::map<Module, PerKernel> instrumented_kernels;
};

Executable::Executable(std::shared_ptr<const frontend::Program> program, DiskCache cache)
    : state_(std::make_unique<State>(std::move(program), std::move(cache))) {}

Executable::~Executable() = default;

std::optional<Executable::Unpacked> Executable::unpack(size_t kernel, const Launch& launch) const {
  const std::vector<isa::Field>& fields = state_->prepared(kernel, launch.instrumented).fields;
  if (fields.empty()) return std::nullopt;
  return Unpacked{state_->entry(kernel, launch.instrumented).signature, with_fields(launch, fields)};
}

LaunchResult Executable::launch(size_t kernel, const Launch& given, Workers& workers) {
  const std::optional<Unpacked> unpacked = unpack(kernel, given);
  const Launch& launch = unpacked ? unpacked->launch : given;
  const isa::PreparedKernel& prepared = state_->prepared(kernel, launch.instrumented);
  const frontend::Program& program = *state_->program;
  const frontend::Kernel& signature = unpacked ? unpacked->signature : program.kernels[kernel];
  const std::vector<Allocation>& globals = state_->globals.allocations();
  PackedArguments arguments = pack_arguments(signature, launch, globals);
  const Tiling tiling = tile(prepared, launch);
  Findings findings;
  Deadline deadline(launch.timeout);
  DebuggedLaunch debugged;
  for (const Grid& grid : tiling.grids) {
    pack_geometry(arguments.inputs, launch.range, tiling, grid);
    const GridRun run{program,
                      signature,
                      prepared,
                      launch,
                      tiling,
                      grid,
                      globals,
                      arguments.inputs,
                      arguments.local_bytes,
                      findings,
                      launch.timeout > 0 ? &deadline : nullptr};
    const std::shared_ptr<Variants> variants = state_->variants(kernel, launch, grid, arguments.overlap);
    try {
      is_debugged() ? debugged.add(run, variants) : run_grid(run, *variants, workers);
    } catch (const Deadline::Passed&) {
      LaunchResult result = findings.take();
      result.diagnostics.push_back(deadline.describe(program, signature));
      return result;
    }
  }
  debugged.run(kernel);
  return findings.take();
}

std::string Executable::list(size_t kernel, Listing listing, const Size3& local,
                             unsigned subgroup_size) const {
  const isa::PreparedKernel& prepared = state_->prepared(kernel);
  isa::Specialization specialization =
      specialize(prepared, {.subgroup_size = subgroup_size}, {.local = local}, true);
  specialization.known.resize(input::FirstArgument);
  for (size_t axis = 0; axis < 3; ++axis) specialization.known[input::EnqueuedLocalSize + axis] = local[axis];
  return list_code(state_->kernels[kernel].signature, prepared, specialization, listing);
}

std::string Executable::list(size_t kernel, Listing listing, const Launch& given) const {
  const isa::PreparedKernel& prepared = state_->prepared(kernel);
  const frontend::Kernel& signature = state_->kernels[kernel].signature;
  const Launch launch = with_fields(given, prepared.fields);
  PackedArguments arguments = pack_arguments(signature, launch, state_->globals.allocations());
  const Tiling tiling = tile(prepared, launch);
  const Grid& grid = tiling.grids.front();  // Any others are for the smaller work-groups at the edges.
  pack_geometry(arguments.inputs, launch.range, tiling, grid);
  isa::Specialization specialization = specialize(prepared, launch, grid, arguments.overlap);
  specialization.known = all_known(roles_of(signature, prepared.module.functions[0]), arguments.inputs);
  return list_code(signature, prepared, specialization, listing);
}

bool Executable::is_brief(size_t kernel, const Range& range) const {
  constexpr uint64_t kMostSteps = 1 << 17;
  const isa::PreparedKernel& prepared = state_->prepared(kernel);
  return !prepared.has_loops && volume(range.global) <= kMostSteps / (prepared.steps_outside_loops + 1);
}

std::optional<Allocation> Executable::find_variable(std::string_view name) const {
  const std::vector<isa::Global>& globals = state_->program->module.globals;
  const auto found = std::ranges::find(globals, name, &isa::Global::name);
  if (found == globals.end() || found->space != isa::Space::Global) return std::nullopt;
  return state_->globals.allocations()[found - globals.begin()];
}

uint64_t Executable::local_memory_size(size_t kernel) const {
  const isa::PreparedKernel& prepared = state_->prepared(kernel);
  uint64_t bytes = 0;
  for (const uint32_t global : prepared.local_variables) bytes += prepared.module.globals[global].size;
  return bytes;
}

uint64_t Executable::private_memory_size(size_t kernel) const {
  uint64_t bytes = 0;
  for (const isa::Function& function : state_->prepared(kernel).module.functions) {
    isa::for_each_instruction(function, [&](isa::Value, const isa::Instruction& instruction) {
      if (instruction.op == isa::Op::Variable) bytes += instruction.as<isa::Extent>().size;
    });
  }
  return bytes;
}

}  // namespace lockstep::device
