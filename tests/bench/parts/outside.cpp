// Measures that others wrote: clpeak, and CLBlast's matrix multiplication.
#include <fmt/core.h>

#include "tests/bench/machine.hpp"
#include "tests/bench/parts/parts.hpp"

namespace lockstep::bench {
namespace {

constexpr double kGiga = 1e9;

struct Row {
  std::string label;
  std::string figure;
  double limit;
};

/// Returns the subject's percentages of the limits.
Series compare(Bench& bench, const Names& command, const std::vector<Row>& rows, const std::string& title,
               const std::string& caption) {
  Names labels;
  Series limits, shares;
  for (const Row& row : rows) {
    labels.push_back(row.label);
    limits.emplace_back(row.limit / kGiga);
  }
  Table table("Test", labels);
  table.add("Limit", limits);
  for (const Platform& platform : bench.platforms) {
    const Measurement run = bench.runner.run(platform, command);
    Series rates;
    for (const Row& row : rows) rates.push_back(run[row.figure]);
    table.add(run.failure.empty() ? platform.name : fmt::format("{} ({})", platform.name, run.failure),
              rates);
    if (&platform != &bench.subject()) continue;
    shares = percentages(rates, limits);
    table.add("% of limit", shares);
  }
  bench.report.add_table(title, caption, table);
  return shares;
}

}  // namespace

void measure_clpeak(Bench& bench) {
  constexpr double kBeyondCaches = 512 << 20;
  std::vector<Row> rows;
  Names labels;
  const auto add = [&](const char* label, const char* heading, const char* type, double limit) {
    for (const char* width : {"", "2", "4", "8", "16"}) {
      labels.push_back(fmt::format("{} {}{}", label, type, width));
      rows.push_back({labels.back(), fmt::format("{} {}{}", heading, type, width), limit});
    }
  };
  add("bandwidth", "Global", "float", peak_read_bandwidth(kBeyondCaches));
  add("compute", "Single-precision", "float", peak_operations(Arithmetic::Float));
  add("compute", "Double-precision", "double", peak_operations(Arithmetic::Double));
  add("compute", "Integer", "int", peak_integer_multiply_adds());
  const Series shares =
      compare(bench, {"clpeak", "--global-bandwidth", "--compute-sp", "--compute-dp", "--compute-integer"},
              rows, "clpeak", "Gigabytes, or thousands of millions of operations, a second.");
  bench.report.add_target("clpeak, in percent of the machine's limit", labels, shares, Bound::at_least(85));
}

void measure_gemm(Bench& bench) {
  Names command{program_beside_us("lockstep-bench-gemm")};
  if (!std::filesystem::exists(command[0]))
    throw std::runtime_error("the benchmark was built without CLBlast");
  std::vector<Row> rows;
  for (const char* size : {"256", "1024"}) {
    command.emplace_back(size);
    rows.push_back({fmt::format("SGEMM, {0} by {0}", size), fmt::format("GFLOPS {}", size),
                    peak_operations(Arithmetic::Float)});
  }
  compare(bench, command, rows, "CLBlast",
          "GFLOPS, with the parameters that CLBlast chooses for each device.");
}

}  // namespace lockstep::bench
