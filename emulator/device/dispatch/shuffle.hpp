#pragma once

#include <bit>
#include <cstdint>

namespace lockstep::device {

/// A seed made of two numbers, by SplitMix64's finaliser.
constexpr uint64_t mix(uint64_t seed, uint64_t number) {
  uint64_t x = seed + (number + 1) * 0x9E3779B97F4A7C15;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

/// What stands at `index` in an order of the numbers below `count` that the seed chooses. It needs no table:
/// a Feistel network permutes a larger range, and is applied again until it lands in this one.
constexpr uint64_t shuffled(uint64_t index, uint64_t count, uint64_t seed) {
  constexpr unsigned kRounds = 6;
  const unsigned half = (std::bit_width(count - 1) + 1) / 2;
  const uint64_t mask = (uint64_t{1} << half) - 1;
  do {
    for (unsigned round = 0; round < kRounds; ++round) {
      const uint64_t low = index & mask;
      index = low << half | (index >> half ^ (mix(mix(seed, round), low) & mask));
    }
  } while (index >= count);
  return index;
}

}  // namespace lockstep::device
