#pragma once

#include <array>
#include <cstdint>

namespace lockstep::engine {

/// A size, or a position within one. Positions are numbered with x changing fastest.
using Size3 = std::array<uint64_t, 3>;

constexpr uint64_t volume(const Size3& size) { return size[0] * size[1] * size[2]; }

constexpr uint64_t linear_index(const Size3& id, const Size3& size) {
  return id[0] + size[0] * (id[1] + size[1] * id[2]);
}

constexpr Size3 split_index(uint64_t linear, const Size3& size) {
  return {linear % size[0], linear / size[0] % size[1], linear / size[0] / size[1]};
}

}  // namespace lockstep::engine
