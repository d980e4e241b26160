#pragma once

#include <cmath>
#include <cstdio>
#include <string>
#include <sycl/sycl.hpp>
#include <type_traits>
#include <vector>

// Each program checks its own results, names those that are wrong, and returns verdict().

inline int failures = 0;

inline void expect(bool holds, const std::string& what) {
  if (holds) return;
  std::printf("wrong: %s\n", what.c_str());
  ++failures;
}

inline int verdict() {
  std::puts(failures == 0 ? "passed" : "FAILED");
  return failures == 0 ? 0 : 1;
}

template <class T, class U>
bool agrees(T actual, U expected) {
  if constexpr (std::is_integral_v<T>) {
    return actual == static_cast<T>(expected);
  } else {
    const double tolerance = sizeof(T) == 2 ? 1e-2 : sizeof(T) == 4 ? 1e-4 : 1e-11;
    const auto wanted = static_cast<double>(expected);
    return std::abs(static_cast<double>(actual) - wanted) <= tolerance * (1 + std::abs(wanted));
  }
}

/// `expected` gives the value for each index.
template <class Array, class Expected>
void expect_each(const std::string& what, const Array& actual, size_t count, Expected expected) {
  for (size_t index = 0; index < count; ++index) {
    const auto wanted = expected(index);
    if (agrees(actual[index], wanted)) continue;
    return expect(false, what + " at " + std::to_string(index) + " is " +
                             std::to_string(static_cast<double>(actual[index])) + ", not " +
                             std::to_string(static_cast<double>(wanted)));
  }
}

template <class T>
using Shared = std::vector<T, sycl::usm_allocator<T, sycl::usm::alloc::shared>>;

/// Shared USM in which each element is a function of its index.
template <class T, class Make>
Shared<T> tabulate(sycl::queue& queue, size_t count, Make make) {
  Shared<T> array(count, queue);
  for (size_t index = 0; index < count; ++index) array[index] = static_cast<T>(make(index));
  return array;
}

/// A function of the index must give the same on the device as on the host.
template <class Function>
void expect_as_on_host(sycl::queue& queue, const std::string& what, Function function) {
  constexpr int kCount = 100;
  Shared<decltype(function(0))> results(kCount, queue);
  queue.parallel_for(kCount, [=, out = results.data()](sycl::id<1> id) { out[id] = function(id); }).wait();
  expect_each(what, results, kCount, function);
}

inline constexpr size_t kGroupSize = 128;
inline constexpr size_t kItems = 2 * kGroupSize;

/// Runs a function of the work-item on two work-groups. `expected` is a function of the global id.
template <class Function, class Expected>
void expect_in_groups(sycl::queue& queue, const std::string& what, Function function, Expected expected) {
  Shared<std::invoke_result_t<Function, sycl::nd_item<1>>> results(kItems, queue);
  queue
      .parallel_for(
          sycl::nd_range<1>(kItems, kGroupSize),
          [=, out = results.data()](sycl::nd_item<1> item) { out[item.get_global_id(0)] = function(item); })
      .wait();
  expect_each(what, results, kItems, expected);
}
