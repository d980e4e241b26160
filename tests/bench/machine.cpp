#include "tests/bench/machine.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <fstream>
#include <functional>
#include <memory>
#include <span>
#include <thread>

#include "tests/bench/stopwatch.hpp"

namespace lockstep::bench {
namespace {

constexpr int kRounds = 4;

unsigned processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

template <class T, size_t Bytes>
using Vector [[gnu::vector_size(Bytes)]] = T;

template <size_t Bytes>
using Width = std::integral_constant<size_t, Bytes>;

/// Makes the compiler compute a value that nothing uses.
void keep(const auto& value) { asm volatile("" : : "m"(value) : "memory"); }

#ifdef __x86_64__
[[gnu::target("avx512f"), gnu::flatten]] double with_avx512(auto loop) { return loop(Width<64>{}); }
[[gnu::target("avx2,fma"), gnu::flatten]] double with_avx2(auto loop) { return loop(Width<32>{}); }
#endif

double on_widest_vectors(auto loop) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return with_avx512(loop);
  if (__builtin_cpu_supports("avx2")) return with_avx2(loop);
#endif
  return loop(Width<16>{});
}

/// Runs `work(thread)`, which returns how much it did, on every processor at once. Returns the best rate.
double best_rate(const std::function<double(unsigned)>& work) {
  const unsigned count = processors();
  double best = 0;
  for (int round = 0; round < kRounds; ++round) {
    std::atomic<unsigned> arrived = 0;
    std::atomic<double> done = 0;
    std::vector<double> starts(count), ends(count);
    const Stopwatch stopwatch;
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (unsigned thread = 0; thread < count; ++thread) {
      threads.emplace_back([&, thread] {
        for (++arrived; arrived < count;) std::this_thread::yield();
        starts[thread] = stopwatch.milliseconds();
        done += work(thread);
        ends[thread] = stopwatch.milliseconds();
      });
    }
    threads.clear();
    best = std::max(best, 1000 * done / (std::ranges::max(ends) - std::ranges::min(starts)));
  }
  return best;
}

/// `step` does two operations, on enough independent chains to hide their latency.
template <class T>
double peak_of(auto step) {
  return best_rate([&](unsigned thread) {
    return on_widest_vectors([&](auto width) {
      constexpr int kChains = 12, kSteps = 4'000'000;
      using V = Vector<T, width()>;
      const V operand = V{} + T(thread) / 4096;
      V chains[kChains];
#pragma GCC unroll kChains
      for (int chain = 0; chain < kChains; ++chain) chains[chain] = operand + T(chain);
      for (int i = 0; i < kSteps; ++i) {
#pragma GCC unroll kChains
        for (V& chain : chains) step(chain, operand);
      }
      V sum{};
#pragma GCC unroll kChains
      for (const V& chain : chains) sum += chain;
      keep(sum);
      return 2.0 * kChains * kSteps * width() / sizeof(T);
    });
  });
}

constexpr auto kMultiplyAdd = [](auto& chain, const auto& operand) { chain = chain * operand + operand; };
constexpr auto kAddAndFlip = [](auto& chain, const auto& operand) { chain = (chain + operand) ^ operand; };

using Slice = std::span<std::byte>;

/// In several streams, which keeps more of the memory system busy than one.
void read_slice(Slice slice) {
  on_widest_vectors([&](auto width) {
    constexpr size_t kStreams = 4;
    using V = Vector<uint64_t, width()>;
    const auto* vectors = reinterpret_cast<const V*>(slice.data());
    const size_t length = slice.size() / width() / kStreams;
    V sum{};
    for (size_t i = 0; i < length; ++i)
      sum |= (vectors[i] + vectors[i + length]) | (vectors[i + 2 * length] + vectors[i + 3 * length]);
    keep(sum);
    return 0.0;
  });
}

void write_slice(Slice slice) { std::memset(slice.data(), 1, slice.size()); }
void copy_slice(Slice slice) { std::memcpy(slice.data(), &slice[slice.size() / 2], slice.size() / 2); }

double best_bandwidth(double bytes, std::initializer_list<void (*)(Slice)> passes) {
  constexpr size_t kHugePage = 2 << 20, kPage = 4096, kBytesPerRound = 256 << 20;
  const size_t share = (static_cast<size_t>(bytes) / processors() / kPage + 1) * kPage;
  const size_t size = (share * processors() / kHugePage + 1) * kHugePage;
  const std::unique_ptr<void, void (*)(void*)> memory(std::aligned_alloc(kHugePage, size), std::free);
  if (!memory) throw std::bad_alloc();
  madvise(memory.get(), size, MADV_HUGEPAGE);
  const Slice all(static_cast<std::byte*>(memory.get()), size);
  write_slice(all);

  double best = 0;
  for (const auto pass : passes) {
    best = std::max(best, best_rate([&](unsigned thread) {
                      size_t done = 0;
                      for (; done < kBytesPerRound; done += share) pass(all.subspan(thread * share, share));
                      return static_cast<double>(done);
                    }));
  }
  return best;
}

}  // namespace

std::string describe_machine() {
  std::ifstream info("/proc/cpuinfo");
  std::string line;
  while (std::getline(info, line) && !line.starts_with("model name")) continue;
  return fmt::format("{} processors ({})", processors(), info ? line.substr(line.find(": ") + 2) : "unnamed");
}

double peak_operations(Arithmetic arithmetic) {
  static const std::array peaks{peak_of<float>(kMultiplyAdd), peak_of<double>(kMultiplyAdd),
                                peak_of<uint32_t>(kAddAndFlip)};
  return peaks[static_cast<size_t>(arithmetic)];
}

double peak_integer_multiply_adds() { return peak_of<uint32_t>(kMultiplyAdd); }

double peak_read_bandwidth(double bytes) { return best_bandwidth(bytes, {read_slice}); }

double peak_bandwidth(double bytes) { return best_bandwidth(bytes, {read_slice, write_slice, copy_slice}); }

}  // namespace lockstep::bench
