// Kernels that spend their time in integer arithmetic.
#include <array>
#include <bit>
#include <numeric>

#include "tests/bench/workloads/reference.hpp"

namespace lockstep::bench {
namespace {

void collatz(Workload& w) {
  const int n = w.size(3000, 300'000);
  const auto steps = tabulate<int>(n, [](int i) {
    int count = 0;
    for (uint64_t value = i + 1; value != 1; ++count) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    return count;
  });
  w.launch({n}, {64}, w.output(steps), n);
  w.needs(8 * std::reduce(steps.begin(), steps.end(), 0.0), Arithmetic::Integer);
}

std::array<uint32_t, 5> sha1_compress(std::span<const uint32_t> block) {
  constexpr std::array<uint32_t, 5> kStart{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  constexpr std::array<uint32_t, 4> kRoundConstants{0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
  std::array<uint32_t, 80> words{};
  auto state = kStart;
  for (size_t t = 0; t < words.size(); ++t) {
    words[t] = t < 16 ? block[t] : std::rotl(words[t - 3] ^ words[t - 8] ^ words[t - 14] ^ words[t - 16], 1);
    const auto [a, b, c, d, e] = state;
    const std::array mixes{(b & c) | (~b & d), b ^ c ^ d, (b & c) | (b & d) | (c & d), b ^ c ^ d};
    state = {std::rotl(a, 5) + mixes[t / 20] + kRoundConstants[t / 20] + e + words[t], a, std::rotl(b, 30), c,
             d};
  }
  std::ranges::transform(state, kStart, state.begin(), std::plus{});
  return state;
}

void sha1(Workload& w) {
  const int n = w.size(2000, 300'000);
  const auto blocks = random_words(w, 16 * n);
  std::vector<uint32_t> digests;
  for_blocks(blocks, 16,
             [&](auto block) { std::ranges::copy(sha1_compress(block), std::back_inserter(digests)); });
  w.launch({n}, {64}, w.input(blocks), w.output(digests), n);
  w.needs((64 * 3.0 + 80 * 7) * n, Arithmetic::Integer);
}

void philox(Workload& w) {
  const int n = w.size(20'000, 4'000'000);
  const uint32_t seed = 2011;
  const auto out = tabulate<uint32_t>(2, n, [&](int word, uint32_t counter) {
    std::array<uint32_t, 2> state{counter, 0};
    for (uint32_t pass = 0; pass < 10; ++pass) {
      const uint64_t product = uint64_t{0xd256d193} * state[0];
      const uint32_t key = seed + pass * 0x9e3779b9;
      state = {static_cast<uint32_t>(product >> 32) ^ key ^ state[1], static_cast<uint32_t>(product)};
    }
    return state[word];
  });
  w.launch({n}, {}, w.output(out), seed);
  w.needs(10 * 4.0 * n, Arithmetic::Integer);
}

const Registration kIntegers{
    {"collatz", collatz},
    {"sha1", sha1},
    {"philox", philox},
};

}  // namespace
}  // namespace lockstep::bench
