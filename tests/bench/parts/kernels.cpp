// Kernel times, against the other platforms and against the roofline (Williams, Waterman and Patterson,
// 2009).
#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "tests/bench/chart.hpp"
#include "tests/bench/machine.hpp"
#include "tests/bench/parts/parts.hpp"

namespace lockstep::bench {
namespace {

void add_roofline(Table& table, const Measurements& measurements) {
  Series limits;
  Names causes;
  for (const Measurement& run : measurements) {
    Figure computing, moving;
    if (run.failure.empty()) {
      computing =
          1000 * *run["operations"] / peak_operations(Arithmetic(static_cast<int>(*run["arithmetic"])));
      moving = 1000 * *run["bytes"] / peak_bandwidth(*run["bytes"]);
    }
    limits.push_back(std::max(computing, moving));
    causes.emplace_back(!moving ? "" : computing > moving ? "compute" : "memory");
  }
  table.add("Limit", limits);
  table.add_text("Set by", causes);
  table.add("% of limit", percentages(limits, pick(measurements, "run_ms")));
}

/// Returns a bar for each kernel, against the second platform.
std::vector<Bar> measure_set(Bench& bench, const std::string& scale, bool is_tuned) {
  const Names names =
      bench.kernels_where([&](const Benchmark& kernel) { return kernel.is_tuned == is_tuned; });
  if (names.empty()) return {};
  const std::vector<Measurements> results = bench.time_kernels(bench.platforms, names, scale);
  const std::string& subject = bench.subject().name;
  const std::string set = fmt::format("{} kernels, {}", is_tuned ? "Tuned" : "Untuned", scale);

  Table table("Kernel", names, Table::Summary::GeometricMean);
  table.add(subject, results[0], "run_ms");
  add_roofline(table, results[0]);
  Series against_fastest(names.size());
  std::vector<Bar> bars;
  for (size_t peer = 1; peer < results.size(); ++peer) {
    const std::string& name = bench.platforms[peer].name;
    const Series speedups = ratios(pick(results[peer], "run_ms"), pick(results[0], "run_ms"));
    table.add(name, results[peer], "run_ms");
    table.add(fmt::format("{} / {}", name, subject), speedups);
    for (size_t i = 0; i < names.size(); ++i) {
      against_fastest[i] = least({against_fastest[i], speedups[i]});
      if (peer == 1 && speedups[i]) bars.push_back({names[i], *speedups[i], !is_tuned});
    }
    if (peer == 1) {
      bench.report.add_target(fmt::format("{}: speed against {}, geometric mean", set, name),
                              geometric_mean(speedups), Bound::at_least(2));
    }
  }
  bench.report.add_target(set + ": speed against the fastest peer", names, against_fastest,
                          Bound::at_least(0.9));
  bench.report.add_table(set, fmt::format("Run time in ms. A ratio above 1 favours {}.", subject), table);
  return bars;
}

std::vector<Bar> measure_both_sets(Bench& bench, const std::string& scale) {
  std::vector<Bar> bars = measure_set(bench, scale, true);
  std::ranges::copy(measure_set(bench, scale, false), std::back_inserter(bars));
  return bars;
}

}  // namespace

void measure_large_kernels(Bench& bench) {
  const std::vector<Bar> bars = measure_both_sets(bench, "large");
  if (bench.chart.empty() || bars.empty()) return;
  const std::string title =
      fmt::format("{}'s speed against {}, at the large sizes (untuned kernels in orange)",
                  bench.subject().name, bench.platforms[1].name);
  if (!(std::ofstream(bench.chart) << draw_ratios(title, bars) << std::flush))
    throw std::runtime_error(fmt::format("cannot write '{}'", bench.chart.string()));
  bench.report.add_image(title, bench.chart.filename());
}

void measure_small_kernels(Bench& bench) { measure_both_sets(bench, "small"); }

}  // namespace lockstep::bench
