#include <algorithm>
#include <complex>
#include <sycl/ext/oneapi/experimental/group_sort.hpp>

#include "expect.hpp"

namespace {

namespace experimental = sycl::ext::oneapi::experimental;
using Item = sycl::nd_item<1>;

void collectives(sycl::queue& queue) {
  expect_in_groups(
      queue, "reductions",
      [](Item item) {
        const auto group = item.get_group();
        const int id = item.get_local_id(0);
        return sycl::reduce_over_group(group, id * 0.5, 10.0, sycl::plus<>()) +
               sycl::reduce_over_group(group, static_cast<signed char>(5 - id), sycl::minimum<>()) +
               sycl::reduce_over_group(group, id % 32 == 0 ? 3L : 1L, sycl::multiplies<>()) +
               sycl::reduce_over_group(group, 1U << id % 4, sycl::bit_or<>()) +
               static_cast<float>(sycl::reduce_over_group(group, sycl::half(id), sycl::maximum<>())) +
               sycl::reduce_over_group(group, sycl::float2(0, 1), sycl::plus<>()).y() +
               sycl::reduce_over_group(group, std::complex<float>(0, 2), sycl::plus<>()).imag() +
               (sycl::reduce_over_group(group, id < 200, sycl::logical_and<>()) ? 1 : 0);
      },
      [](size_t) { return 4074 - 122 + 81 + 15 + 127 + 128 + 256 + 1; });
  expect_in_groups(
      queue, "scans",
      [](Item item) {
        const size_t id = item.get_local_id(0);
        return sycl::inclusive_scan_over_group(item.get_group(), id, sycl::plus<>()) +
               sycl::exclusive_scan_over_group(item.get_group(), 1, 100, sycl::bit_xor<>());
      },
      [](size_t i) { return i % kGroupSize * (i % kGroupSize + 1) / 2 + 100 + i % 2; });
  expect_in_groups(
      queue, "votes and a broadcast",
      [](Item item) {
        const auto group = item.get_group();
        const size_t id = item.get_global_id(0);
        return sycl::group_broadcast(group, sycl::ulong2(0, id), 77).y() * 8 +
               (sycl::any_of_group(group, id == 200) ? 4 : 0) +
               (sycl::all_of_group(group, id < 200) ? 2 : 0) + (sycl::none_of_group(group, id == 1) ? 1 : 0);
      },
      [](size_t i) { return i < kGroupSize ? 77 * 8 + 2 : 205 * 8 + 5; });
}

void joint_algorithms(sycl::queue& queue) {
  constexpr int kEach = 300;
  auto values = tabulate<int>(queue, 2 * kEach, [](size_t i) { return i % kEach; });
  Shared<int> sums(values.size(), queue);
  expect_in_groups(
      queue, "joint algorithms",
      [in = values.data(), out = sums.data()](Item item) {
        const size_t start = item.get_group(0) * kEach;
        const int* const first = in + start;
        sycl::joint_exclusive_scan(item.get_group(), first, first + kEach, out + start, 5, sycl::plus<>());
        const bool has_last =
            sycl::joint_any_of(item.get_group(), first, first + kEach, [](int x) { return x == kEach - 1; });
        return sycl::joint_reduce(item.get_sub_group(), first, first + kEach, sycl::plus<>()) +
               (has_last ? 1 : 0);
      },
      [](size_t) { return kEach * (kEach - 1) / 2 + 1; });
  expect_each("a joint scan", sums, sums.size(), [](int i) { return 5 + i % kEach * (i % kEach - 1) / 2; });
}

/// `sort` takes the group, its scratch memory and its part of a permutation, which it sorts in place.
template <class Sort>
void expect_sorted(sycl::queue& queue, const std::string& what, Sort sort) {
  constexpr size_t kScratchBytes = 16 << 10;
  auto keys = tabulate<int>(queue, kItems, [](size_t i) { return i * 37 % kGroupSize; });
  queue
      .submit([&](sycl::handler& handler) {
        const sycl::local_accessor<std::byte> scratch(kScratchBytes, handler);
        handler.parallel_for(sycl::nd_range<1>(kItems, kGroupSize), [=, all = keys.data()](Item item) {
          sort(item.get_group(), sycl::span(&scratch[0], kScratchBytes),
               all + item.get_group(0) * kGroupSize);
        });
      })
      .wait();
  expect_each(what, keys, kItems, [](size_t i) { return i % kGroupSize; });
}

void sorts(sycl::queue& queue) {
  expect_sorted(queue, "a joint merge sort", [](auto group, sycl::span<std::byte> scratch, int* keys) {
    experimental::joint_sort(experimental::group_with_scratchpad(group, scratch), keys, keys + kGroupSize);
  });
  expect_sorted(queue, "a radix sort", [](auto group, sycl::span<std::byte> scratch, int* keys) {
    int& own = keys[group.get_local_id(0)];
    own = experimental::sort_over_group(group, own, experimental::radix_sorters::group_sorter<int>(scratch));
  });
}

}  // namespace

int main() {
  sycl::queue queue;
  collectives(queue);
  joint_algorithms(queue);
  sorts(queue);
  return verdict();
}
