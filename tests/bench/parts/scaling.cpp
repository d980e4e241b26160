// How Lockstep, which must be the first platform, scales with the subgroup size, threads and a kernel's
// length.
#include <fmt/core.h>

#include <algorithm>

#include "tests/bench/parts/parts.hpp"
#include "tests/bench/probes/probes.hpp"

namespace lockstep::bench {
namespace {

constexpr std::array kComputeBound{"collatz", "gabor", "mandelbrot", "matmul_blocked", "nbody"};
constexpr int kShortLength = 50, kLongLength = 10 * kShortLength;

std::vector<Measurements> time_with(Bench& bench, const Names& kernels, const char* variable,
                                    const Names& values) {
  std::vector<Platform> columns;
  for (const std::string& value : values) columns.push_back(bench.subject().with(variable, value));
  return bench.time_kernels(columns, kernels, "large");
}

}  // namespace

void measure_subgroup_sizes(Bench& bench) {
  const Names names =
      bench.kernels_where([](const Benchmark& kernel) { return kernel.name.starts_with("subgroup_"); });
  if (names.empty()) return;
  const Names sizes{"32", "8", "64", "128"};
  const std::vector<Measurements> results = time_with(bench, names, "LOCKSTEP_SUBGROUP_SIZE", sizes);
  Table table("Kernel", names, Table::Summary::GeometricMean);
  table.add("Size 32", results[0], "run_ms");
  for (size_t i = 1; i < sizes.size(); ++i) {
    const Series slowdowns = ratios(pick(results[i], "run_ms"), pick(results[0], "run_ms"));
    table.add(sizes[i] + " / 32", slowdowns);
    bench.report.add_target(fmt::format("Time at subgroup size {} against 32", sizes[i]), names, slowdowns,
                            Bound::at_most(2));
  }
  bench.report.add_table("Subgroup sizes",
                         "Run time in ms at size 32, and the other sizes' times against it.", table);
}

void measure_threads(Bench& bench) {
  const Names names = bench.kernels_where([&](const Benchmark& kernel) {
    return bench.is_filtered || std::ranges::count(kComputeBound, kernel.name) > 0;
  });
  const std::vector<Measurements> results = time_with(bench, names, "LOCKSTEP_THREADS", {"1", "2"});
  const Series speedups = ratios(pick(results[0], "run_ms"), pick(results[1], "run_ms"));
  Table table("Kernel", names, Table::Summary::GeometricMean);
  table.add("One thread", results[0], "run_ms");
  table.add("Two threads", results[1], "run_ms");
  table.add("Speed-up", speedups);
  bench.report.add_target("Two threads against one, geometric mean", geometric_mean(speedups),
                          Bound::at_least(1.9));
  bench.report.add_table("Threads", "Run time in ms of compute-bound kernels.", table);
}

void measure_growth(Bench& bench) {
  const Platform jit = bench.subject().with("LOCKSTEP_ENGINE", "jit");
  Names shapes;
  Measurements shorter, longer;
  for (const KernelShape& shape : kKernelShapes) {
    const std::string& name = shapes.emplace_back(shape.name);
    shorter.push_back(bench.runner.probe(jit, {"growth", name, std::to_string(kShortLength)}));
    longer.push_back(bench.runner.probe(jit, {"growth", name, std::to_string(kLongLength)}));
  }
  Table table("Made of", shapes);
  const auto add = [&](const char* figure, const char* measure, const char* unit) {
    const Series growth = ratios(pick(longer, figure), pick(shorter, figure));
    table.add(fmt::format("{} ({})", kShortLength, unit), shorter, figure);
    table.add(fmt::format("{} ({})", kLongLength, unit), longer, figure);
    table.add("Growth", growth);
    bench.report.add_target(fmt::format("{} of a kernel ten times as long", measure), shapes, growth,
                            Bound::at_most(12));
  };
  add("build_ms", "Build time", "ms");
  add("memory_mib", "Build memory", "MiB");
  bench.report.add_table("Long kernels",
                         "Time and peak memory from source to machine code, by the number of lines.", table);
}

}  // namespace lockstep::bench
