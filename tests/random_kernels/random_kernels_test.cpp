#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch.hpp>

#include "emulator/check/checker.hpp"
#include "isa/verify.hpp"
#include "tests/random_kernels/harness.hpp"
#include "tests/random_kernels/reduce.hpp"

namespace lockstep::random_kernels {
namespace {

struct Trial {
  Engine engine;
  unsigned subgroup_size;
  bool is_exact = false;  ///< A wave is one subgroup, as under `lockstep sweep`.
  bool is_checked = false;
};

device::Launch describe_launch(const Kernel& kernel, Trial trial, Output& output) {
  return {.range = {.dimensions = kernel.local[1] == 1 ? 1U : 2U,
                    .offset = {kernel.offset[0], kernel.offset[1], 0},
                    .global = {kernel.global[0], kernel.global[1], 1},
                    .local = device::Size3{kernel.local[0], kernel.local[1], 1}},
          .arguments = {buffer(kernel.input), buffer(output.rows), buffer(output.columns),
                        buffer(output.counters), scalar(kernel.argument)},
          .subgroup_size = trial.subgroup_size,
          .engine = trial.engine,
          .exact_subgroups = trial.is_exact,
          .find_allocation = [](uint64_t) { return std::nullopt; }};
}

device::LaunchResult launch_checked(const frontend::Program& program, device::Executable& executable,
                                    device::Launch launch) {
  check::CheckedKernel kernel(program, 0, Check::All, /*finds_deadlocks=*/false);
  check::Setup setup{.kinds = Check::All,
                     .dimensions = launch.range.dimensions,
                     .global_offset = launch.range.offset,
                     .global_size = launch.range.global,
                     .subgroup_size = launch.subgroup_size,
                     .find_allocation = std::identity(),
                     .is_suppressed = [](const Diagnostic&) { return false; }};
  for (const device::Argument& argument : launch.arguments) {
    const auto* pointer = std::get_if<device::PointerArgument>(&argument);
    setup.arguments.push_back(
        {pointer != nullptr ? check::Block{pointer->bounds.base, pointer->bounds.size} : check::Block{}});
  }
  check::Checker checker(kernel, std::move(setup));
  launch.instrumented = checker.instrumented();
  isa::verify(*launch.instrumented, isa::Form::Portable);
  launch.observers[isa::Probe::Checker] = &checker;
  executable.launch(0, launch, workers());
  return {checker.take_diagnostics()};
}

/// Empty if Lockstep agrees with the model.
std::string compare(const Kernel& kernel, const frontend::Program& program, device::Executable& executable,
                    Trial trial) {
  const Output expected = run_model(kernel, trial.subgroup_size);
  Output actual(kernel);
  const device::Launch launch = describe_launch(kernel, trial, actual);
  const device::LaunchResult result = trial.is_checked ? launch_checked(program, executable, launch)
                                                       : executable.launch(0, launch, workers());
  for (const device::Diagnostic& diagnostic : result.diagnostics) {
    // The kernels may return before a barrier, and use what they shuffle from inactive lanes.
    if (trial.is_checked && !diagnostic.fails_launch &&
        (diagnostic.kind == "subgroup" || diagnostic.kind == "barrier"))
      continue;
    if (diagnostic.kind != "bounds" || !expected.left_bounds)
      return fmt::format("line {}: {}", diagnostic.line, diagnostic.message);
  }
  for (const auto& [name, words] :
       {std::pair("rows", &Output::rows), {"columns", &Output::columns}, {"counters", &Output::counters}}) {
    const auto [wanted, got] = std::ranges::mismatch(expected.*words, actual.*words);
    if (got != (actual.*words).end())
      return fmt::format("{}[{}] is {:#x}, not {:#x}", name, got - (actual.*words).begin(), *got, *wanted);
  }
  return {};
}

struct Failure {
  Trial trial;
  std::string what;
};

std::optional<Failure> first_failure(const Kernel& kernel, const std::vector<Trial>& trials) {
  Trial current = trials.front();
  try {
    const auto program = build(to_source(kernel));
    device::Executable executable(program);
    for (const Trial trial : trials) {
      if (std::string what = compare(kernel, *program, executable, current = trial); !what.empty())
        return Failure{trial, what};
    }
    return std::nullopt;
  } catch (const std::exception& error) {
    return Failure{current, error.what()};
  }
}

/// Consecutive seeds cover every subgroup size on each engine. The JIT, being slow to start, gets one size
/// each.
std::vector<Trial> trials_for(uint64_t seed) {
  const auto size = [&](uint64_t shift) { return 1U << (seed + shift) % 8; };
  const Engine under_checks = seed % 4 == 0 && tests_jit() ? Engine::Jit : Engine::Interpreter;
  std::vector<Trial> trials = {
      {.engine = Engine::Interpreter, .subgroup_size = size(0)},
      {.engine = Engine::Interpreter, .subgroup_size = size(3), .is_exact = true},
      {.engine = Engine::Interpreter, .subgroup_size = size(5)},
      {.engine = under_checks, .subgroup_size = size(seed / 8), .is_exact = true, .is_checked = true}};
  if (tests_jit())
    trials.push_back({.engine = Engine::Jit, .subgroup_size = size(0), .is_exact = seed / 8 % 3 == 2});
  return trials;
}

TEST_CASE("both engines do what the source of a random kernel says") {
  const uint64_t seed = GENERATE(from_range(seeds(48)));
  CAPTURE(seed);
  Kernel kernel = generate(seed);
  std::optional<Failure> failure = first_failure(kernel, trials_for(seed));
  if (!failure) {
    SUCCEED();
    return;
  }
  if (reduces_failures()) {
    const std::vector<Trial> trial = {failure->trial};
    kernel = reduce(kernel, [&](const Kernel& smaller) { return first_failure(smaller, trial).has_value(); });
    failure = first_failure(kernel, trial).value_or(*failure);
  }
  // Not through Catch2, which would wrap the lines.
  fmt::print("// Seed {}: local size {}, global size {}, offset {}, n = {}\n{}", seed,
             fmt::join(kernel.local, "x"), fmt::join(kernel.global, "x"), fmt::join(kernel.offset, ","),
             kernel.argument, to_source(kernel));
  FAIL((failure->trial.engine == Engine::Jit ? "JIT" : "interpreter")
       << " at subgroup size " << failure->trial.subgroup_size << ": " << failure->what);
}

}  // namespace
}  // namespace lockstep::random_kernels
