#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <string>
#include <type_traits>

#include "lockstep/error.hpp"

// Shapes and positions, in row-major order: the last dimension varies fastest.
// NOLINTBEGIN(readability-identifier-naming)

namespace lockstep {

template <size_t N>
class index {
 public:
  constexpr index() = default;
  template <std::integral... Components>
    requires(sizeof...(Components) == N)
  constexpr index(Components... components) : components_{static_cast<size_t>(components)...} {}

  constexpr size_t operator[](size_t dimension) const { return components_[dimension]; }
  constexpr size_t& operator[](size_t dimension) { return components_[dimension]; }
  bool operator==(const index&) const = default;

  friend constexpr index operator+(index left, const index& right) {
    for (size_t dimension = 0; dimension < N; ++dimension) left[dimension] += right[dimension];
    return left;
  }
  /// A component that goes below zero is outside every extent, until an addition brings it back.
  friend constexpr index operator-(index left, const index& right) {
    for (size_t dimension = 0; dimension < N; ++dimension) left[dimension] -= right[dimension];
    return left;
  }

 private:
  std::array<size_t, N> components_{};
};

template <std::integral... Components>
index(Components...) -> index<sizeof...(Components)>;

template <size_t N>
struct tiled_extent;

template <size_t N>
class extent {
 public:
  constexpr extent() = default;
  /// Throws an Error if a length is negative, or if their product does not fit in a size_t.
  template <std::integral... Lengths>
    requires(sizeof...(Lengths) == N)
  constexpr extent(Lengths... lengths) : lengths_{checked(lengths)...} {
    size_t product = 1;
    for (const size_t length : lengths_) {
      if (__builtin_mul_overflow(product, length, &product))
        throw Error("an extent cannot have 2^64 elements or more");
    }
  }

  constexpr size_t operator[](size_t dimension) const { return lengths_[dimension]; }
  constexpr const std::array<size_t, N>& lengths() const { return lengths_; }
  bool operator==(const extent&) const = default;

  /// The number of elements.
  constexpr size_t size() const {
    size_t product = 1;
    for (const size_t length : lengths_) product *= length;
    return product;
  }

  constexpr bool contains(const index<N>& position) const {
    for (size_t dimension = 0; dimension < N; ++dimension) {
      if (position[dimension] >= lengths_[dimension]) return false;
    }
    return true;
  }

  /// How many elements come before `position`.
  constexpr size_t offset_of(const index<N>& position) const {
    size_t offset = position[0];
    for (size_t dimension = 1; dimension < N; ++dimension)
      offset = offset * lengths_[dimension] + position[dimension];
    return offset;
  }

  /// For a launch in work-groups of this shape.
  template <std::integral... Lengths>
    requires(sizeof...(Lengths) == N)
  constexpr tiled_extent<N> tile(Lengths... lengths) const {
    return {*this, extent(lengths...)};
  }

 private:
  template <class Length>
  static constexpr size_t checked(Length length) {
    if constexpr (std::is_signed_v<Length>) {
      if (length < 0) throw Error("an extent cannot have the length " + std::to_string(length));
    }
    return static_cast<size_t>(length);
  }

  std::array<size_t, N> lengths_{};
};

template <std::integral... Lengths>
extent(Lengths...) -> extent<sizeof...(Lengths)>;

/// An extent cut into work-groups. If the tile does not divide it, the last ones are smaller.
template <size_t N>
struct tiled_extent {
  extent<N> whole;
  extent<N> tile;
};

}  // namespace lockstep

// NOLINTEND(readability-identifier-naming)
