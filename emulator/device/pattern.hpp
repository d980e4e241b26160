#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace lockstep::device {

/// The bytes that a fill repeats, and the fastest way to write them on one thread.
class Pattern {
 public:
  static constexpr size_t kLongest = 128;

  /// The size is a power of two up to kLongest.
  explicit Pattern(std::span<const std::byte> bytes);

  void write(std::span<std::byte> target) const;
  /// For a fill that is larger than the caches, and gains nothing from passing through them.
  void write_around_caches(std::span<std::byte> target) const;

 private:
  /// Long enough for kLongest bytes from any phase.
  std::array<std::byte, 2 * kLongest> repeated_{};
  size_t period_ = 1;
};

}  // namespace lockstep::device
