#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "tests/bench/machine.hpp"
#include "tests/bench/parts/parts.hpp"

namespace lockstep::bench {
namespace {

const std::vector<std::pair<std::string, void (*)(Bench&)>> kParts = {
    {"large", measure_large_kernels}, {"small", measure_small_kernels},      {"starts", measure_starts},
    {"launches", measure_launches},   {"subgroups", measure_subgroup_sizes}, {"threads", measure_threads},
    {"growth", measure_growth},       {"shaders", measure_shaders},          {"clpeak", measure_clpeak},
    {"gemm", measure_gemm},
};

struct Options {
  std::vector<Names> platforms{{"Lockstep", LOCKSTEP_ICD}};
  Names parts{"large"};
  Names filters;
  std::string chart;
  double seconds = 0.25;
  double timeout = 120;
  bool all = false;
  bool check = false;
  bool list = false;
};

std::vector<Benchmark> select_benchmarks(const Names& filters) {
  std::vector<Benchmark> selected = all_benchmarks();
  if (filters.empty()) return selected;
  std::erase_if(selected, [&](const Benchmark& benchmark) {
    return std::ranges::none_of(
        filters, [&](const std::string& filter) { return benchmark.name.find(filter) != std::string::npos; });
  });
  if (selected.empty()) throw std::runtime_error("no kernel matches; --list shows their names");
  return selected;
}

int check(Bench& bench) {
  const size_t runs = bench.kernels.size() * bench.platforms.size();
  size_t right = 0;
  for (const Benchmark& kernel : bench.kernels) {
    for (const Platform& platform : bench.platforms)
      right += bench.runner.probe(platform, {"first_result", kernel.name, "small"}).failure.empty() ? 1 : 0;
  }
  fmt::print("{} of {} results are right\n", right, runs);
  return right == runs ? 0 : 1;
}

/// Only the first platform's failures are ours to answer for.
int measure(Bench& bench, const Options& options) {
  for (const auto& [name, part] : kParts) {
    if (!options.all && std::ranges::count(options.parts, name) == 0) continue;
    if (options.all) fmt::print(stderr, "Measuring: {}\n", name);
    part(bench);
  }
  fmt::print("On {} that reach {:.0f} GFLOPS in float and {:.0f} in double.\n{}", describe_machine(),
             peak_operations(Arithmetic::Float) / 1e9, peak_operations(Arithmetic::Double) / 1e9,
             bench.report.markdown());
  return bench.runner.failures(bench.subject()) == 0 ? 0 : 1;
}

int run(int argc, char** argv) {
  Options options;
  Names probe;
  CLI::App app("Checks and times OpenCL platforms, side by side.");
  app.add_option("--platform", options.platforms,
                 "A column: its name, its ICD library or vendor file, and its environment. "
                 "Repeat for more; ratios are to the first. The default is this build of Lockstep")
      ->option_text("NAME ICD [VARIABLE=VALUE...]");
  app.add_option("--measure", options.parts, "The parts to run")
      ->check(CLI::IsMember(kParts))
      ->capture_default_str();
  app.add_flag("--all", options.all, "Run every part");
  app.add_flag_callback("--small", [&] { options.parts = {"small"}; }, "The same as --measure small");
  app.add_option("--filter", options.filters, "Only the kernels whose name contains one of these");
  app.add_option("--chart", options.chart, "Draw the large kernels' ratios in this SVG file");
  app.add_flag("--check", options.check, "Check one run at the small size and time nothing");
  app.add_option("--seconds", options.seconds, "Time spent repeating each kernel")->capture_default_str();
  app.add_option("--timeout", options.timeout, "Seconds allowed for each cell")->capture_default_str();
  app.add_flag("--list", options.list, "List the kernels");
  app.add_option("--probe", probe)->group("");
  CLI11_PARSE(app, argc, argv);

  if (!probe.empty()) {
    serve_probe(probe);
    return 0;
  }
  Bench bench{.kernels = select_benchmarks(options.filters),
              .is_filtered = !options.filters.empty(),
              .seconds = std::to_string(options.seconds),
              .chart = options.chart,
              .runner = Runner(options.timeout)};
  if (options.list) {
    for (const Benchmark& kernel : bench.kernels) fmt::print("{}\n", kernel.name);
    return 0;
  }
  for (const Names& words : options.platforms) bench.platforms.push_back(Platform::parse(words));
  return options.check ? check(bench) : measure(bench, options);
}

}  // namespace
}  // namespace lockstep::bench

int main(int argc, char** argv) {
  try {
    return lockstep::bench::run(argc, argv);
  } catch (const lockstep::cli::Interrupted& interrupted) {
    lockstep::cli::die_by(interrupted.signal);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lockstep-bench: %s\n", error.what());
    return 2;
  }
}
