#include <numeric>

#include "expect.hpp"

namespace experimental = sycl::ext::oneapi::experimental;
using InTheModule = decltype(experimental::properties(experimental::device_image_scope));

// The runtime keeps the first in USM, and tells the module where.
experimental::device_global<int[8]> table;
experimental::device_global<long, InTheModule> total;
experimental::device_global<float[3], InTheModule> weights{0.5F, 2.0F, 4.0F};
experimental::device_global<int, InTheModule> used_only_by_the_host;

int main() {
  sycl::queue queue(sycl::property::queue::in_order{});
  int values[8];
  std::iota(values, values + 8, 1);
  queue.copy(values, table);
  const float last = 8;
  queue.memcpy(weights, &last, sizeof last, 2 * sizeof last);
  for (int round = 0; round < 2; ++round) {
    queue.single_task([] {
      for (int i = 0; i < 8; ++i) total += static_cast<long>(2 * table[i] * weights[i % 3]);
      table[0] = 0;
    });
  }
  long sum = 0;
  queue.copy(total, &sum);
  queue.copy(table, values).wait();
  expect(sum == 2 * (12 + 4 * 15 + 16 * 9) - 1, "a variable kept between kernels");
  expect(values[0] == 0 && values[7] == 8, "a table read back");

  queue.copy(&values[7], used_only_by_the_host);
  queue.copy(used_only_by_the_host, &values[0]).wait();
  expect(values[0] == 8, "a variable that no kernel uses");
  return verdict();
}
