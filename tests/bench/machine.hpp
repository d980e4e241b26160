#pragma once

#include <string>

#include "tests/bench/workload.hpp"

// The host's limits on all its processors, measured with plain loops on its widest vectors.

namespace lockstep::bench {

std::string describe_machine();

/// Operations a second: multiply-adds, which count as two, or for integers additions and logic.
double peak_operations(Arithmetic arithmetic);
/// Operations a second in 32-bit integer multiplications and additions.
double peak_integer_multiply_adds();

/// Bytes a second in reading this much memory again and again.
double peak_read_bandwidth(double bytes);
/// The same for the fastest of reading, writing and copying.
double peak_bandwidth(double bytes);

}  // namespace lockstep::bench
