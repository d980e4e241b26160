#pragma once

#include <filesystem>

#include "tests/bench/report.hpp"
#include "tests/bench/runner.hpp"
#include "tests/bench/workload.hpp"

// The parts of the benchmark. Each takes its measurements, and adds tables and targets to the report.

namespace lockstep::bench {

using Names = std::vector<std::string>;

struct Bench {
  /// The first is the subject, and most targets compare it with the second.
  std::vector<Platform> platforms;
  std::vector<Benchmark> kernels;
  bool is_filtered;
  std::string seconds;  ///< Spent on repeated runs of each kernel.
  std::filesystem::path chart;
  Runner runner;
  Cache shared_cache;  ///< For the parts that time no builds.
  Report report;

  const Platform& subject() const { return platforms.front(); }

  Names kernels_where(auto predicate) const {
    Names names;
    for (const Benchmark& kernel : kernels) {
      if (predicate(kernel)) names.push_back(kernel.name);
    }
    return names;
  }

  /// A column of measurements for each platform. They take turns, so that a slow spell of the machine
  /// falls on all alike.
  std::vector<Measurements> time_kernels(const std::vector<Platform>& columns, const Names& names,
                                         const std::string& scale) {
    std::vector<Measurements> results(columns.size());
    for (const std::string& name : names) {
      for (size_t i = 0; i < columns.size(); ++i)
        results[i].push_back(runner.probe(columns[i], {"kernel", name, scale, seconds}, shared_cache));
    }
    return results;
  }
};

void measure_large_kernels(Bench& bench);
void measure_small_kernels(Bench& bench);
void measure_starts(Bench& bench);
void measure_launches(Bench& bench);
void measure_subgroup_sizes(Bench& bench);
void measure_threads(Bench& bench);
void measure_growth(Bench& bench);
void measure_shaders(Bench& bench);
void measure_clpeak(Bench& bench);
void measure_gemm(Bench& bench);

}  // namespace lockstep::bench
