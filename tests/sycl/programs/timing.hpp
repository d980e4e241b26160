#pragma once

#include <algorithm>
#include <chrono>

#include "expect.hpp"

/// Prints the median time that `submit` and a wait take, in milliseconds, after a first run that compiles.
template <class Submit>
void time_kernel(sycl::queue& queue, const char* name, Submit submit) {
  constexpr int kRuns = 21;
  std::vector<double> times;
  for (int run = 0; run <= kRuns; ++run) {
    const auto start = std::chrono::steady_clock::now();
    submit();
    queue.wait();
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin() + 1, times.end());
  std::printf("time %s %.4f\n", name, times[1 + kRuns / 2]);
}
