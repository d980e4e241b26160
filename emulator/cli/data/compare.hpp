#pragma once

#include <vector>

#include "emulator/cli/data/array.hpp"

namespace lockstep::cli {

/// A float matches if it is within `absolute + relative * |expected|`. NaN matches NaN.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

inline constexpr size_t kDifferencesKept = 8;

struct Differences {
  size_t count = 0;
  std::vector<size_t> first;  ///< The indices of the first few.
};

/// The arrays have the same type and count. Whole numbers must be equal.
Differences compare(const Array& actual, const Array& expected, const Tolerance& tolerance);

/// In rising order, with NaNs last.
Array sorted(Array array);

/// The middle one of the finite magnitudes, or 0 if there is none.
double median_magnitude(const Array& array);

}  // namespace lockstep::cli
