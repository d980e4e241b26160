// What it takes to get going: the time and memory until the first result, and the cost of a launch.
#include <fmt/core.h>

#include "tests/bench/parts/parts.hpp"

namespace lockstep::bench {
namespace {

/// Of the kernels, one in this many is taken, unless the user has chosen them.
constexpr int kSampling = 5;

/// One platform's first results for each kernel, from three new processes that share a cache.
struct Starts {
  Measurements empty, warm, from_binary;

  void add(Runner& runner, const Platform& platform, const std::string& kernel, const std::string& scale) {
    const Cache cache;
    const std::string binary = cache.path() / "binary";
    empty.push_back(runner.probe(platform, {"first_result", kernel, scale, "save", binary}, cache));
    const bool works = empty.back().failure.empty();
    warm.push_back(works ? runner.probe(platform, {"first_result", kernel, scale}, cache) : empty.back());
    from_binary.push_back(works
                              ? runner.probe(platform, {"first_result", kernel, scale, "load", binary}, cache)
                              : empty.back());
  }
};

Series sums(const Measurements& runs, const std::string& first, const std::string& second) {
  Series series;
  for (const Measurement& run : runs) series.push_back(run[first] ? *run[first] + *run[second] : Figure());
  return series;
}

/// A table with a row for each measure and a column for each platform.
class Comparison {
 public:
  explicit Comparison(Bench& bench) : bench_(bench), columns_(bench.platforms.size()) {}

  /// `figure_of` takes the index of a platform. A target is a share of the second platform's figure.
  void add_row(const std::string& measure, const std::function<Figure(size_t)>& figure_of,
               Figure target = {}) {
    rows_.push_back(measure);
    for (size_t i = 0; i < columns_.size(); ++i) columns_[i].push_back(figure_of(i));
    if (!target || columns_.size() < 2) return;
    bench_.report.add_target(fmt::format("{}, as a share of {}'s", measure.substr(0, measure.rfind(" (")),
                                         bench_.platforms[1].name),
                             ratio(columns_[0].back(), columns_[1].back()), Bound::at_most(*target));
  }

  void report(const std::string& title, const std::string& caption) const {
    Table table("Measure", rows_);
    for (size_t i = 0; i < columns_.size(); ++i) table.add(bench_.platforms[i].name, columns_[i]);
    bench_.report.add_table(title, caption, table);
  }

 private:
  Bench& bench_;
  Names rows_;
  std::vector<Series> columns_;
};

void add_starts(Comparison& comparison, const std::vector<Starts>& starts, const std::string& scale) {
  const auto row = [&](const char* measure, Measurements Starts::* state, auto series_of,
                       Figure target = {}) {
    comparison.add_row(
        fmt::format(fmt::runtime(measure), scale),
        [&](size_t platform) { return geometric_mean(series_of(starts[platform].*state)); }, target);
  };
  const auto result = [](const Measurements& runs) { return pick(runs, "first_result_ms"); };
  const auto with_start = [](const Measurements& runs) { return sums(runs, "start_ms", "first_result_ms"); };
  const auto memory = [](const Measurements& runs) { return pick(runs, "memory_mib"); };
  const auto with_helpers = [](const Measurements& runs) { return sums(runs, "memory_mib", "helpers_mib"); };
  row("Source to first result, {}, empty cache (ms)", &Starts::empty, result, 0.5);
  row("Source to first result, {}, warm cache (ms)", &Starts::warm, result, 0.1);
  row("Saved binary to first result, {} (ms)", &Starts::from_binary, result);
  row("First OpenCL call to first result, {}, empty cache (ms)", &Starts::empty, with_start);
  row("First OpenCL call to first result, {}, warm cache (ms)", &Starts::warm, with_start);
  row("Peak memory beyond the buffers, {}, empty cache (MiB)", &Starts::empty, memory);
  row("Peak memory with helper processes, {}, empty cache (MiB)", &Starts::empty, with_helpers, 1);
  row("Peak memory with helper processes, {}, warm cache (MiB)", &Starts::warm, with_helpers);
}

}  // namespace

void measure_starts(Bench& bench) {
  int count = 0;
  const Names names =
      bench.kernels_where([&](const Benchmark&) { return bench.is_filtered || count++ % kSampling == 0; });
  Comparison comparison(bench);
  for (const char* scale : {"small", "large"}) {
    std::vector<Starts> starts(bench.platforms.size());
    for (const std::string& name : names) {
      for (size_t i = 0; i < starts.size(); ++i) starts[i].add(bench.runner, bench.platforms[i], name, scale);
    }
    add_starts(comparison, starts, scale);
  }
  comparison.report("Starts",
                    fmt::format("Geometric means over {} kernels, each in a new process.", names.size()));
}

void measure_launches(Bench& bench) {
  Measurements results;
  for (const Platform& platform : bench.platforms)
    results.push_back(bench.runner.probe(platform, {"launches"}));
  Comparison comparison(bench);
  comparison.add_row(
      "Empty launch and wait (microseconds)", [&](size_t i) { return results[i]["empty_us"]; }, 0.5);
  comparison.add_row(
      "Tiny launch in a chain (microseconds)", [&](size_t i) { return results[i]["chained_us"]; }, 0.5);
  comparison.add_row("CPU time in an idle second (%)", [&](size_t i) { return results[i]["idle_percent"]; });
  bench.report.add_target("CPU time in an idle second, in percent", results[0]["idle_percent"],
                          Bound::at_most(0.1));
  comparison.report("Launches", "Medians. A chain is 1,000 launches of 256 work-items and one wait.");
}

}  // namespace lockstep::bench
