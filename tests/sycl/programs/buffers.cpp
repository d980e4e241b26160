#include <numeric>

#include "expect.hpp"

namespace {

std::vector<int> iota(size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

/// The runtime rounds a large prime range up, and wraps the kernel to skip the excess.
void rounded_range(sycl::queue& queue) {
  constexpr size_t kPrime = 10007;
  std::vector<int> in = iota(kPrime);
  sycl::buffer<int> source(in);
  sycl::buffer<int> target(kPrime);
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor from(source, handler, sycl::read_only);
    const sycl::accessor to(target, handler, sycl::write_only, sycl::no_init);
    handler.parallel_for(kPrime, [=](sycl::item<1> item) { to[item] = from[item] + item.get_range(0); });
  });
  expect_each("a rounded range", sycl::host_accessor(target), kPrime, [](size_t i) { return i + kPrime; });
}

void window_in_three_dimensions(sycl::queue& queue) {
  std::vector<int> cells(4 * 5 * 6);
  {
    sycl::buffer<int, 3> cube(cells.data(), {4, 5, 6});
    queue.submit([&](sycl::handler& handler) {
      const sycl::accessor window(cube, handler, sycl::range(2, 3, 4), sycl::id(1, 2, 1));
      handler.parallel_for(window.get_range(), [=](sycl::item<3> item) {
        window[item[0]][item[1]][item[2]] = 1 + item.get_linear_id();
      });
    });
  }
  expect_each("a ranged accessor", cells, cells.size(), [](size_t i) {
    const size_t z = i / 30 - 1, y = i / 6 % 5 - 2, x = i % 6 - 1;
    return z < 2 && y < 3 && x < 4 ? 1 + z * 12 + y * 4 + x : 0;
  });
}

void sub_buffer_and_reinterpretation(sycl::queue& queue) {
  std::vector<int> values = iota(256);
  {
    sycl::buffer<int> whole(values);
    sycl::buffer<int> upper(whole, 128, 128);
    auto quads = upper.reinterpret<sycl::int4>(sycl::range(32));
    sycl::accessor placeholder(quads);
    queue.submit([&](sycl::handler& handler) {
      handler.require(placeholder);
      handler.parallel_for(32, [=](sycl::id<1> i) { placeholder[i] = placeholder[i].swizzle<3, 2, 1, 0>(); });
    });
  }
  expect_each("a reinterpreted sub-buffer", values, 256, [](size_t i) { return i < 128 ? i : i ^ 3; });
}

void copies_and_fills(sycl::queue& queue) {
  const std::vector<int> patch = iota(6);
  sycl::buffer<int, 2> grid({4, 4});
  sycl::buffer<int, 2> copy({4, 4});
  std::vector<int> result(16);
  queue.submit([&](sycl::handler& handler) { handler.fill(sycl::accessor(grid, handler), -1); });
  queue.submit([&](sycl::handler& handler) {
    handler.copy(patch.data(), sycl::accessor(grid, handler, sycl::range(2, 3), sycl::id(1, 1)));
  });
  queue.submit([&](sycl::handler& handler) {
    handler.copy(sycl::accessor(grid, handler, sycl::read_only), sycl::accessor(copy, handler));
  });
  queue.submit([&](sycl::handler& handler) { handler.copy(sycl::accessor(copy, handler), result.data()); })
      .wait();
  expect(result == std::vector{-1, -1, -1, -1, -1, 0, 1, 2, -1, 3, 4, 5, -1, -1, -1, -1},
         "a copy of a rectangle");
}

void iterators_and_empty_accessors(sycl::queue& queue) {
  std::vector<int> values = iota(50);
  sycl::buffer<int> in(values);
  sycl::buffer<int> total(1);
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor tail(in, handler, sycl::range(10), sycl::id(40), sycl::read_only);
    const sycl::accessor<int, 0> sum(total, handler);
    const sycl::accessor<int> unset;
    handler.single_task(
        [=] { sum = std::accumulate(tail.begin(), tail.end(), unset.empty() ? 0 : unset[0]); });
  });
  expect(sycl::host_accessor(total)[0] == 445, "a sum through iterators");
}

}  // namespace

int main() {
  sycl::queue queue;
  rounded_range(queue);
  window_in_three_dimensions(queue);
  sub_buffer_and_reinterpretation(queue);
  copies_and_fills(queue);
  iterators_and_empty_accessors(queue);
  return verdict();
}
