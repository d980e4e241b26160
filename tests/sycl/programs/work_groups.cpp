#include <sycl/ext/oneapi/work_group_static.hpp>

#include "expect.hpp"

namespace {

namespace oneapi = sycl::ext::oneapi;
namespace experimental = oneapi::experimental;

size_t mirrored(size_t id) { return id ^ (kGroupSize - 1); }

void ids_in_three_dimensions(sycl::queue& queue) {
  Shared<size_t> ids(4 * 6 * 10, queue);
  queue
      .parallel_for(sycl::nd_range<3>({4, 6, 10}, {2, 3, 5}),
                    [out = ids.data()](sycl::nd_item<3> item) [[sycl::reqd_work_group_size(2, 3, 5)]] {
                      out[item.get_global_linear_id()] =
                          item.get_group_linear_id() * 100 + item.get_local_linear_id();
                    })
      .wait();
  expect_each("linear ids", ids, ids.size(), [](size_t i) {
    const size_t z = i / 60, y = i / 10 % 6, x = i % 10;
    return (z / 2 * 4 + y / 3 * 2 + x / 5) * 100 + z % 2 * 15 + y % 3 * 5 + x % 5;
  });
}

void transpose_through_a_tile(sycl::queue& queue) {
  auto cells = tabulate<float>(queue, 32 * 32, [](size_t i) { return i; });
  Shared<float> result(cells.size(), queue);
  queue
      .submit([&](sycl::handler& handler) {
        const sycl::local_accessor<float, 2> tile({8, 9}, handler);
        handler.parallel_for(sycl::nd_range<2>({32, 32}, {8, 8}),
                             [=, in = cells.data(), out = result.data()](sycl::nd_item<2> item) {
                               const size_t y = item.get_local_id(0), x = item.get_local_id(1);
                               tile[y][x] = in[item.get_global_linear_id()];
                               sycl::group_barrier(item.get_group());
                               out[(item.get_group(1) * 8 + y) * 32 + item.get_group(0) * 8 + x] = tile[x][y];
                             });
      })
      .wait();
  expect_each("a transpose", result, result.size(), [](size_t i) { return i % 32 * 32 + i / 32; });
}

void asynchronous_copies(sycl::queue& queue) {
  auto values = tabulate<int>(queue, kItems, [](size_t i) { return i; });
  sycl::buffer<int> buffer(values.begin(), values.end());
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor all(buffer, handler);
    const sycl::local_accessor<int> staged(kGroupSize, handler);
    handler.parallel_for(sycl::nd_range<1>(kItems, kGroupSize), [=](sycl::nd_item<1> item) {
      const auto global = all.get_multi_ptr<sycl::access::decorated::yes>() + item.get_group(0) * kGroupSize;
      const auto local = staged.get_multi_ptr<sycl::access::decorated::yes>();
      item.wait_for(item.async_work_group_copy(local, global, kGroupSize));
      staged[item.get_local_id()] *= 3;
      item.barrier();
      item.async_work_group_copy(global, local, kGroupSize).wait();
    });
  });
  expect_each("asynchronous copies", sycl::host_accessor(buffer), kItems, [](size_t i) { return 3 * i; });
}

experimental::work_group_static<size_t[kGroupSize]> static_slots;

size_t mirror_through(size_t* slots, sycl::nd_item<1> item) {
  slots[item.get_local_id(0)] = item.get_global_id(0);
  sycl::group_barrier(item.get_group());
  return slots[mirrored(item.get_local_id(0))];
}

void other_local_memory(sycl::queue& queue) {
  expect_in_groups(
      queue, "group_local_memory",
      [](sycl::nd_item<1> item) {
        return mirror_through(*oneapi::group_local_memory<size_t[kGroupSize]>(item.get_group()), item);
      },
      mirrored);
  expect_in_groups(
      queue, "work_group_static", [](sycl::nd_item<1> item) { return mirror_through(static_slots, item); },
      mirrored);
}

void address_spaces(sycl::queue& queue) {
  Shared<int> global(1, queue);
  expect_in_groups(
      queue, "address spaces",
      [shared = global.data()](sycl::nd_item<1> item) {
        using enum sycl::access::address_space;
        int own = 0;
        int* const choices[] = {&own, oneapi::group_local_memory<int>(item.get_group()).get(), shared};
        int* const pointer = choices[item.get_global_id(0) % 3];
        return (experimental::dynamic_address_cast<private_space>(pointer).get() != nullptr ? 1 : 0) +
               (experimental::dynamic_address_cast<local_space>(pointer).get() != nullptr ? 2 : 0) +
               (experimental::dynamic_address_cast<global_space>(pointer).get() != nullptr ? 4 : 0);
      },
      [](size_t i) { return 1 << i % 3; });
}

void hierarchical(sycl::queue& queue) {
  Shared<size_t> result(3 * 16, queue);
  queue
      .submit([&](sycl::handler& handler) {
        handler.parallel_for_work_group(
            sycl::range(3), sycl::range(16), [out = result.data()](sycl::group<1> group) {
              size_t slots[40];
              const size_t base = 1000 * group.get_group_id(0);
              sycl::private_memory<size_t> own(group);
              // More logical work-items than physical ones.
              group.parallel_for_work_item(sycl::range(40), [&](sycl::h_item<1> item) {
                slots[item.get_local_id(0)] = base + item.get_local_id(0);
              });
              group.parallel_for_work_item(
                  [&](sycl::h_item<1> item) { own(item) = slots[39 - item.get_local_id(0)]; });
              slots[0] = 7;
              group.parallel_for_work_item(
                  [&](sycl::h_item<1> item) { out[item.get_global_id(0)] = own(item) + slots[0]; });
            });
      })
      .wait();
  expect_each("hierarchical parallelism", result, result.size(),
              [](size_t i) { return i / 16 * 1000 + 46 - i % 16; });
}

}  // namespace

int main() {
  sycl::queue queue;
  ids_in_three_dimensions(queue);
  transpose_through_a_tile(queue);
  asynchronous_copies(queue);
  other_local_memory(queue);
  address_spaces(queue);
  hierarchical(queue);
  return verdict();
}
