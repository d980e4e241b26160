#include <algorithm>
#include <catch2/catch.hpp>
#include <numeric>

#include "tests/random_kernels/harness.hpp"

namespace lockstep::random_kernels {
namespace {

TEST_CASE("buffers too large for the caches, and histograms, take their own paths to the same result") {
  device::Executable executable(build(R"(
    kernel void k(global const uint* in, global uint* out, global uint* counts, global int* least) {
      int i = get_global_id(0);
      if (i % 1000 != 999) out[i] = in[i] + in[max(i - 1, 0)];
    }
    kernel void h(global const uint* in, global uint* out, global uint* counts, global int* least) {
      atomic_inc(&counts[in[get_global_id(0)] % 100]);
      atomic_min(least, 5 - (int)get_global_id(0));
    })"));
  constexpr size_t kCount = 12'000'001;
  std::vector<uint32_t> in(kCount), out(kCount + 16), counts(100, 7);
  std::iota(in.begin(), in.end(), 0);
  int32_t least = 0;
  // Once on a cache line and once off it.
  uint32_t* start = out.data() + (-reinterpret_cast<uintptr_t>(out.data()) / 4 + GENERATE(0, 1)) % 16;
  for (const size_t kernel : {0, 1}) {
    const device::Launch launch{
        .range = {.global = {kCount, 1, 1}},
        .arguments = {buffer(in), buffer(start, kCount), buffer(counts), buffer(&least, 1)}};
    CHECK(executable.launch(kernel, launch, workers()).diagnostics.empty());
  }
  size_t wrong = 0;
  for (size_t index = 1; index < kCount; ++index)
    wrong += start[index] != (index % 1000 == 999 ? 0 : 2 * index - 1) ? 1 : 0;
  CHECK(wrong == 0);
  CHECK(counts[0] == 7 + kCount / 100 + 1);
  CHECK(std::ranges::count(counts, 7 + kCount / 100) == 99);
  CHECK(least == 6 - static_cast<int>(kCount));
}

}  // namespace
}  // namespace lockstep::random_kernels
