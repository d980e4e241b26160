// What a platform costs beside the work of its kernels.
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <thread>

#include "tests/bench/probes/memory.hpp"
#include "tests/bench/probes/opencl.hpp"
#include "tests/bench/probes/probes.hpp"
#include "tests/bench/stopwatch.hpp"

namespace lockstep::bench {
namespace {

constexpr size_t kGroup = 64;
constexpr const char* kIncrement = "kernel void increment(global int* data) { data[get_global_id(0)]++; }";

template <class Work>
double median_microseconds(Work work) {
  std::vector<double> times;
  for (const Stopwatch all; all.milliseconds() < 500;) {
    const Stopwatch one;
    work();
    times.push_back(1000 * one.milliseconds());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// Of one processor, by all of this process's threads.
double percent_busy_while_asleep() {
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(std::chrono::seconds(1));
  return 100.0 * (std::clock() - before) / CLOCKS_PER_SEC;
}

cl::Buffer zeros(const Target& target, size_t words) {
  std::vector<int> values(words);
  return {target.context, CL_MEM_COPY_HOST_PTR, words * sizeof(int), values.data()};
}

std::string repeat(std::string_view pattern, int count) {
  std::string text;
  for (int repetition = 0; repetition < count; ++repetition) {
    for (const char c : pattern) text += c == '#' ? std::to_string(repetition) : std::string(1, c);
    text += '\n';
  }
  return text;
}

void build_and_launch(const Target& target, const KernelShape& shape, int length) {
  cl::Kernel kernel =
      target.build(fmt::format(R"({}
    kernel void lengthy(global const float* in, global float* out, int n) {{
      local float tile[{}];
      int i = get_global_id(0);
      float x = in[i], y = in[i + 1];
      {}
      out[i] = x + y;
    }})",
                               repeat(shape.declaration, length), kGroup, repeat(shape.statement, length)),
                   "lengthy");
  const cl::Buffer in = zeros(target, (length + 1) * kGroup), out = zeros(target, (length + 1) * kGroup);
  kernel.setArg(0, in);
  kernel.setArg(1, out);
  kernel.setArg(2, int{kGroup});
  target.queue.enqueueNDRangeKernel(kernel, cl::NullRange, {kGroup}, {kGroup});
  target.queue.finish();
}

}  // namespace

Measurement probe_launches(Words) {
  constexpr int kChain = 1000;
  constexpr size_t kLarge = 1 << 22;
  const Target target;
  const cl::Kernel empty = target.build("kernel void empty() {}", "empty");
  cl::Kernel increment = target.build(kIncrement, "increment");
  const cl::Buffer data = zeros(target, kLarge);
  increment.setArg(0, data);
  const auto launch = [&](const cl::Kernel& kernel, size_t size, int times) {
    for (int i = 0; i < times; ++i)
      target.queue.enqueueNDRangeKernel(kernel, cl::NullRange, {size}, {kGroup});
    target.queue.finish();
  };

  Measurement result;
  result.figures["empty_us"] = median_microseconds([&] { launch(empty, kGroup, 1); });
  int launches = 0;
  result.figures["chained_us"] = median_microseconds([&] {
                                   launch(increment, 4 * kGroup, kChain);
                                   launches += kChain;
                                 }) /
                                 kChain;
  int counted = 0;
  target.queue.enqueueReadBuffer(data, CL_TRUE, 0, sizeof counted, &counted);
  if (counted != launches) return {"wrong result", fmt::format("{} of {} launches ran", counted, launches)};

  launch(increment, kLarge, 1);  // Wakes every worker.
  result.figures["idle_percent"] = percent_busy_while_asleep();
  return result;
}

Measurement probe_growth(Words arguments) {
  const KernelShape& shape = *std::ranges::find(kKernelShapes, arguments[0], &KernelShape::name);
  const MemoryWatch memory;
  const Target target;
  build_and_launch(target, shape, 1);  // Starting the compilers would hide the growth of the time.
  const Stopwatch stopwatch;
  build_and_launch(target, shape, std::stoi(arguments[1]));
  return {.figures = {{"build_ms", stopwatch.milliseconds()},
                      {"memory_mib", memory.peak() + MemoryWatch::helpers()}}};
}

}  // namespace lockstep::bench
