// Checks and times CLBlast's SGEMM on square matrices of the given sizes. A program of its own, so that the
// benchmark's other processes do not load CLBlast.
#include <clblast_c.h>
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "tests/bench/probes/opencl.hpp"
#include "tests/bench/stopwatch.hpp"

namespace lockstep::bench {
namespace {

constexpr double kRepeatMs = 700;
/// One element in this many is checked. It is prime, so that they lie in every column.
constexpr size_t kCheckedStep = 97;

/// Small whole numbers, so that every order of summation gives the same product.
std::vector<float> matrix(size_t n, size_t period) {
  std::vector<float> values(n * n);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % period) - 2;
  return values;
}

double gigaflops(const Target& target, size_t n) {
  std::vector<float> a = matrix(n, 5), b = matrix(n, 7), c(n * n);
  const auto upload = [&](std::vector<float>& values) {
    return cl::Buffer(target.context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data());
  };
  const cl::Buffer device_a = upload(a), device_b = upload(b), device_c = upload(c);
  const auto multiply = [&] {
    const Stopwatch stopwatch;
    cl_command_queue queue = target.queue();
    const CLBlastStatusCode status =
        CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, 1, device_a(), 0,
                     n, device_b(), 0, n, 0, device_c(), 0, n, &queue, nullptr);
    if (status != CLBlastSuccess)
      throw std::runtime_error(fmt::format("CLBlastSgemm returned {}", int{status}));
    target.queue.finish();
    return stopwatch.milliseconds();
  };
  double best_ms = multiply();
  for (const Stopwatch all; all.milliseconds() < kRepeatMs;) best_ms = std::min(best_ms, multiply());

  target.queue.enqueueReadBuffer(device_c, CL_TRUE, 0, c.size() * sizeof(float), c.data());
  for (size_t i = 0; i < c.size(); i += kCheckedStep) {
    float expected = 0;
    for (size_t k = 0; k < n; ++k) expected += a[i / n * n + k] * b[k * n + i % n];
    if (c[i] != expected)
      throw std::runtime_error(fmt::format("element {} is {}, not {}", i, c[i], expected));
  }
  return 2e-6 * n * n * n / best_ms;
}

}  // namespace
}  // namespace lockstep::bench

int main(int argc, char** argv) {
  try {
    const lockstep::bench::Target target;
    for (const char* size : std::span(argv + 1, argc - 1))
      fmt::print("GFLOPS\n{} : {}\n", size, lockstep::bench::gigaflops(target, std::stoul(size)));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lockstep-bench-gemm: %s\n", error.what());
    return 1;
  }
}
