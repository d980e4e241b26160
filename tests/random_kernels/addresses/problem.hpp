#pragma once

#include <functional>

#include "emulator/device/dispatch/launch.hpp"
#include "tests/random_kernels/syntax.hpp"

// The engines choose among many ways to move memory by how the lanes' addresses lie, and drop the checks that
// they can prove. These kernels index in all those ways, in bounds and out, and wrap their integers.

namespace lockstep::random_kernels::addresses {

/// The elements of the local array `tile`, and of the private array `own`.
inline constexpr int64_t kTile = 96;
/// The bytes on each side of a buffer, which must stay as they are.
inline constexpr size_t kFence = 256;

/// The kernel's variables: the global id, the trip of a loop, the argument and the global size.
struct Item {
  int64_t x, y, k, n, width, height;
};

/// An expression, as source and as what it computes.
struct Term {
  std::string text;
  std::function<int64_t(const Item&)> value;
};

/// `components` elements from `index * components`, for each k below `trips`, where `guard` holds.
struct Access {
  Term guard;
  Term index;
  int components;
  int trips = 1;
  std::string_view array = "in";  ///< Of a read: in, tile or own.
};

/// Each work-item mixes what it reads into a sum, and then writes that to `sums` and `out`.
struct Problem {
  Type element;
  std::vector<Access> reads;
  Access write;
  device::Range range;
  int32_t n;
  size_t length;  ///< Of `in` and of `out`, in elements.

  size_t element_bytes() const { return bit_width(element) / 8; }
};

/// The kernel's buffers, as they are before it runs.
struct Memory {
  explicit Memory(const Problem& problem);

  std::vector<uint8_t> in, out;  ///< With their fences.
  std::vector<uint64_t> sums;
  bool read_outside = false;
  bool wrote_outside = false;
};

Problem generate(uint64_t seed);

/// OpenCL C for `kernel void k(in, out, sums, int n)`.
std::string to_source(const Problem& problem);

Memory run_model(const Problem& problem);

}  // namespace lockstep::random_kernels::addresses
