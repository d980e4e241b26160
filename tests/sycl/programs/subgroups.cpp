#include <algorithm>

#include "expect.hpp"

namespace {

namespace oneapi = sycl::ext::oneapi;
namespace experimental = oneapi::experimental;
using Item = sycl::nd_item<1>;

/// `function` takes the subgroup and the global id, and `expected` the global id.
template <int size, class Function, class Expected>
void expect_at_size(sycl::queue& queue, const std::string& what, Function function, Expected expected) {
  if (std::ranges::count(queue.get_device().get_info<sycl::info::device::sub_group_sizes>(), size) == 0)
    return;
  Shared<decltype(expected(0))> results(kItems, queue);
  queue
      .parallel_for(sycl::nd_range<1>(kItems, kGroupSize),
                    [=, out = results.data()](Item item) [[sycl::reqd_sub_group_size(size)]] {
                      out[item.get_global_id(0)] =
                          function(item.get_sub_group(), static_cast<int>(item.get_global_id(0)));
                    })
      .wait();
  expect_each(what + " at size " + std::to_string(size), results, kItems, expected);
}

template <int size>
void required_size(sycl::queue& queue) {
  expect_at_size<size>(
      queue, "ids and a sum",
      [](sycl::sub_group group, int) {
        return group.get_group_linear_id() * 1000 + group.get_local_linear_id() +
               100'000 * sycl::reduce_over_group(group, 1, sycl::plus<>());
      },
      [](int id) { return id % kGroupSize / size * 1000 + id % size + 100'000 * size; });
}

void shuffles(sycl::queue& queue) {
  expect_at_size<16>(
      queue, "shifts",
      [](sycl::sub_group group, int id) {
        const double next = sycl::shift_group_left(group, id * 0.5, 2);
        const int before = sycl::shift_group_right(group, static_cast<short>(id), 3);
        return (id % 16 < 14 ? next : 0) + (id % 16 >= 3 ? before : 0);
      },
      [](int id) { return (id % 16 < 14 ? id * 0.5 + 1 : 0) + (id % 16 >= 3 ? id - 3 : 0); });
  expect_at_size<8>(
      queue, "shuffles of a vector, a half and a struct",
      [](sycl::sub_group group, int id) {
        struct Record {
          char tag;
          long value;
          float parts[3];
        };
        const Record record = sycl::select_from_group(group, Record{1, id, {0, 0, 2}}, 7 - id % 8);
        return record.tag + record.value + record.parts[2] +
               sycl::permute_group_by_xor(group, sycl::int3(0, id, 0), 1).y() +
               static_cast<float>(sycl::group_broadcast(group, sycl::half(id), 3));
      },
      [](int id) { return 3.0F + (id ^ 7) + (id ^ 1) + (id - id % 8 + 3); });
}

void masks(sycl::queue& queue) {
  expect_at_size<32>(
      queue, "a ballot",
      [](sycl::sub_group group, int id) {
        const oneapi::sub_group_mask mask = oneapi::group_ballot(group, id % 32 % 3 == 1);
        return mask.count() * 10000 + mask.find_low() * 100 + mask.find_high();
      },
      [](int) { return 110131; });
}

void loads_and_stores(sycl::queue& queue) {
  auto values = tabulate<int>(queue, 2 * kItems, [](size_t i) { return i; });
  expect_at_size<16>(
      queue, "group_load",
      [data = values.data()](sycl::sub_group group, int id) {
        const experimental::properties striped{experimental::data_placement_striped,
                                               experimental::contiguous_memory, experimental::full_group};
        int* const block = data + id / 16 * 32;
        sycl::int2 pair;
        experimental::group_load(group, block, pair, striped);
        experimental::group_store(group, -pair, block, striped);
        return pair.y();
      },
      [](int id) { return id / 16 * 32 + 16 + id % 16; });
  expect_each("group_store", values, values.size(), [](int i) { return -i; });
}

void non_uniform_groups(sycl::queue& queue) {
  expect_at_size<16>(
      queue, "a ballot group",
      [](sycl::sub_group group, int id) {
        const auto part = experimental::get_ballot_group(group, id % 4 == 0);
        sycl::group_barrier(part);
        return sycl::inclusive_scan_over_group(part, 1, sycl::plus<>()) * 1000 +
               sycl::group_broadcast(part, id, 1);
      },
      [](int id) {
        const int lane = id % 16;
        return id - lane + (id % 4 == 0 ? (lane / 4 + 1) * 1000 + 4 : (lane - lane / 4) * 1000 + 2);
      });
  expect_at_size<16>(
      queue, "a fixed-size group",
      [](sycl::sub_group group, int id) {
        const auto four = experimental::get_fixed_size_group<4>(group);
        return sycl::reduce_over_group(four, id, sycl::maximum<>()) * 10 +
               sycl::exclusive_scan_over_group(four, 1, sycl::plus<>()) +
               (sycl::any_of_group(four, id == 5) ? 5 : 0);
      },
      [](int id) { return (id | 3) * 10 + id % 4 + (id / 4 == 1 ? 5 : 0); });
  expect_at_size<16>(
      queue, "tangles",
      [](sycl::sub_group group, int id) {
        if (id % 16 < 5)
          return sycl::reduce_over_group(experimental::get_tangle_group(group), 1, sycl::plus<>());
        return sycl::reduce_over_group(experimental::get_tangle_group(group), id % 16, sycl::minimum<>()) +
               100;
      },
      [](int id) { return id % 16 < 5 ? 5 : 105; });
  expect_at_size<16>(
      queue, "an opportunistic group",
      [](sycl::sub_group, int id) {
        if (id % 3 == 0) return true;
        const auto group = experimental::this_kernel::get_opportunistic_group();
        return sycl::reduce_over_group(group, 1U, sycl::plus<>()) == group.get_local_linear_range();
      },
      [](int) { return 1; });
}

void any_size(sycl::queue& queue) {
  expect_in_groups(
      queue, "a butterfly",
      [](Item item) {
        const sycl::sub_group group = item.get_sub_group();
        unsigned count = 1;
        for (unsigned distance = 1; distance < group.get_max_local_range()[0]; distance *= 2)
          count += sycl::permute_group_by_xor(group, count, distance);
        return count * group.get_group_linear_range();
      },
      [](size_t) { return kGroupSize; });
}

}  // namespace

int main() {
  sycl::queue queue;
  required_size<4>(queue);
  required_size<32>(queue);
  required_size<64>(queue);
  shuffles(queue);
  masks(queue);
  loads_and_stores(queue);
  non_uniform_groups(queue);
  any_size(queue);
  return verdict();
}
