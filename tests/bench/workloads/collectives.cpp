// Reductions, scans and histograms: work-items combine their values.
#include <numeric>

#include "tests/bench/workloads/reference.hpp"

namespace lockstep::bench {
namespace {

constexpr int kGroup = 256;

void sum_per_group(Workload& w) {
  const int n = w.size(30'000, 4'000'000);
  const auto in = w.random(n, 0.0F, 1.0F);
  std::vector<float> sums;
  for_blocks(in, kGroup,
             [&](std::span<float> block) { sums.push_back(std::reduce(block.begin(), block.end(), 0.0)); });
  w.launch({n}, {kGroup}, w.input(in), w.output(sums, 1e-5), LocalMemory{kGroup * sizeof(float)}, n);
  w.needs(n, Arithmetic::Float);
}

void dot_product(Workload& w) {
  const int n = w.size(200'000, 8'000'000);
  const auto a = w.random(n, -10, 10), b = w.random(n, -10, 10);
  const int result = std::inner_product(a.begin(), a.end(), b.begin(), 0);
  w.launch({w.size(8, 240) * kGroup}, {kGroup}, w.input(a), w.input(b), w.updated<int>({0}, {result}), n);
  w.needs(2.0 * n, Arithmetic::Integer);
}

void scan_blelloch(Workload& w) {
  const int n = w.size(20'000, 2'000'000);
  const auto in = w.random(n, -100, 100);
  const auto out = for_blocks(in, 2 * kGroup, [](std::span<int> block) {
    std::exclusive_scan(block.begin(), block.end(), block.begin(), 0);
  });
  w.launch({n / 2}, {kGroup}, w.input(in), w.output(out), n);
  w.needs(2.0 * n, Arithmetic::Integer);
}

void scan_lookback(Workload& w) {
  const int n = w.size(40'002, 4'000'002), work_items = (n + 3) / 4,
            tiles = (work_items + kGroup - 1) / kGroup;
  const auto in = w.random<uint32_t>(n, 0, 100);
  auto out = in;
  std::partial_sum(in.begin(), in.end(), out.begin());
  w.launch({work_items}, {kGroup}, w.input(in), w.output(out), w.zeroed(tiles * sizeof(uint32_t)),
           w.zeroed(sizeof(int)), n);
  w.needs(n, Arithmetic::Integer);
}

void subgroup_scan(Workload& w) {
  const int n = w.size(30'000, 4'000'000);
  const auto in = w.random(n, -100, 100);
  const auto out = for_blocks(
      in, kGroup, [](std::span<int> block) { std::partial_sum(block.begin(), block.end(), block.begin()); });
  w.launch({n}, {kGroup}, w.input(in), w.output(out), LocalMemory{kGroup * sizeof(int)}, n);
  w.needs(n, Arithmetic::Integer);
}

void subgroup_compact(Workload& w) {
  const int rows = w.size(100, 8000), cols = 500;
  const auto in = w.random(rows * cols, -100, 100);
  const auto out = for_blocks(in, cols, [](std::span<int> row) {
    std::ranges::fill(std::ranges::remove_if(row, [](int value) { return value <= 0; }), 0);
  });
  w.launch({w.size(1024, 16'384)}, {128}, w.input(in), w.output(out), rows, cols);
  w.needs(2.0 * rows * cols, Arithmetic::Integer);
}

void subgroup_softmax(Workload& w) {
  const int rows = w.size(100, 8000), cols = 500;
  const auto in = w.random(rows * cols, -8.0F, 8.0F);
  const auto out = for_blocks(in, cols, [](std::span<float> row) {
    for (float& score : row) score = std::exp(score);
    const double sum = std::reduce(row.begin(), row.end(), 0.0);
    for (float& score : row) score /= sum;
  });
  w.launch({w.size(1024, 16'384)}, {128}, w.input(in), w.output(out, 2e-7), rows, cols);
  w.needs((5 + 2 * kFunction) * rows * cols, Arithmetic::Float);
}

void histogram_local(Workload& w) {
  const int n = w.size(100'000, 8'000'000);
  const auto data = w.random<uint8_t>(n, 0, 255);
  const std::vector<uint32_t> empty(256);
  auto counts = empty;
  for (const uint8_t value : data) ++counts[value];
  w.launch({w.size(8, 120) * kGroup}, {kGroup}, w.input(data), w.updated(empty, counts), n);
  w.needs(n, Arithmetic::Integer);
}

void histogram_global(Workload& w) {
  const int n = w.size(50'000, 1'000'000), bins = 1 << 16;
  const auto samples = w.random(n, 0.0F, 1.0F);
  const std::vector<uint32_t> empty(bins);
  auto counts = empty;
  for (const float sample : samples) ++counts[std::min(static_cast<int>(sample * bins), bins - 1)];
  w.launch({n}, {kGroup}, w.input(samples), w.updated(empty, counts), bins, n);
  w.needs(4.0 * n, Arithmetic::Integer);
}

const Registration kCollectives{
    {"reduce_tree", sum_per_group},
    {"subgroup_reduce", sum_per_group, kSubgroupOptions},
    {"dot_product", dot_product},
    {"scan_blelloch", scan_blelloch},
    {"scan_lookback", scan_lookback},
    {"subgroup_scan", subgroup_scan, kSubgroupOptions},
    {"subgroup_compact", subgroup_compact, kSubgroupOptions},
    {"subgroup_softmax", subgroup_softmax, kSubgroupOptions},
    {"histogram_local", histogram_local},
    {"histogram_global", histogram_global},
};

}  // namespace
}  // namespace lockstep::bench
