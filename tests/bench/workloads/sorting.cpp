// Sorting and searching.
#include "tests/bench/workloads/reference.hpp"

namespace lockstep::bench {
namespace {

constexpr int kGroup = 256;

std::vector<uint32_t> sorted_blocks(const std::vector<uint32_t>& keys, size_t block) {
  return for_blocks(keys, block, std::ranges::sort);
}

/// In a bitonic network, or in merging runs by bisection.
double network_steps(int keys) { return std::log2(keys) * (std::log2(keys) + 1) / 2; }

void sort_bitonic(Workload& w) {
  const int n = w.size(1 << 11, 1 << 17);
  const auto keys = random_words(w, n);
  const BufferId buffer = w.updated(keys, sorted_blocks(keys, n));
  for (int run = 2; run <= n; run *= 2)
    for (int stride = run / 2; stride > 0; stride /= 2) w.launch({n / 2}, {kGroup}, buffer, run, stride);
  w.needs(n * network_steps(n), Arithmetic::Integer);
}

void sort_merge(Workload& w) {
  const int n = w.size(1 << 12, 1 << 18);
  const auto keys = w.random<uint32_t>(n, 0, 1000);
  w.launch({n}, {kGroup}, w.input(keys), w.output(sorted_blocks(keys, kGroup)));
  w.needs(4 * n * network_steps(kGroup), Arithmetic::Integer);
}

void subgroup_sort(Workload& w) {
  const int n = w.size(1 << 12, 1 << 19);
  const auto keys = random_words(w, n);
  w.launch({n}, {kGroup}, w.input(keys), w.output(sorted_blocks(keys, kGroup)),
           LocalMemory{kGroup * sizeof(uint32_t)});
  w.needs(2 * n * network_steps(kGroup), Arithmetic::Integer);
}

void binary_search(Workload& w) {
  const int n = w.size(10'000, 500'000), length = w.size(5000, 100'000);
  const auto table = sorted_blocks(random_words(w, length), length), keys = random_words(w, n);
  const auto positions =
      tabulate<int>(n, [&](int i) { return std::ranges::lower_bound(table, keys[i]) - table.begin(); });
  w.launch({n}, {kGroup}, w.input(table), length, w.input(keys), w.output(positions), n);
  w.needs(4 * n * std::log2(length), Arithmetic::Integer);
}

const Registration kSorting{
    {"sort_bitonic", sort_bitonic},
    {"sort_merge", sort_merge},
    {"subgroup_sort", subgroup_sort, kSubgroupOptions},
    {"binary_search", binary_search},
};

}  // namespace
}  // namespace lockstep::bench
