#include "tests/bench/workload.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::bench {
namespace {

std::vector<Benchmark>& registry() {
  static std::vector<Benchmark> benchmarks;
  return benchmarks;
}

}  // namespace

std::string Workload::describe_error(size_t index, double actual, double expected) {
  return fmt::format("element {} is {}, not {}", index, actual, expected);
}

BufferId Workload::add(Buffer buffer) {
  buffers_.push_back(std::move(buffer));
  return {buffers_.size() - 1};
}

double Workload::bytes() const {
  double total = 0;
  for (const Buffer& buffer : buffers_) total += buffer.initial.size();
  return total;
}

Launch& Workload::add_launch(const std::vector<int>& global, const std::vector<int>& local) {
  Launch launch{{global.begin(), global.end()}, {local.begin(), local.end()}};
  for (size_t axis = 0; axis < local.size(); ++axis)
    launch.global[axis] = (global[axis] + local[axis] - 1) / local[axis] * launch.local[axis];
  return launches_.emplace_back(std::move(launch));
}

Registration::Registration(std::initializer_list<Benchmark> benchmarks) {
  registry().insert(registry().end(), benchmarks);
  std::ranges::sort(registry(), {}, &Benchmark::name);
}

Registration::Registration(Untuned, std::initializer_list<Benchmark> benchmarks) : Registration(benchmarks) {
  for (const Benchmark& benchmark : benchmarks)
    std::ranges::find(registry(), benchmark.name, &Benchmark::name)->is_tuned = false;
}

const std::vector<Benchmark>& all_benchmarks() { return registry(); }

const Benchmark& find_benchmark(const std::string& name) {
  const auto found = std::ranges::find(all_benchmarks(), name, &Benchmark::name);
  if (found == all_benchmarks().end()) throw std::runtime_error(fmt::format("no kernel '{}'", name));
  return *found;
}

Workload describe(const Benchmark& benchmark, const std::string& scale) {
  Workload workload(scale == "small" ? Scale::Small : Scale::Large);
  benchmark.describe(workload);
  return workload;
}

}  // namespace lockstep::bench
