#pragma once

#include <vector>

#include "tests/library/evaluate.hpp"

namespace lockstep::library_test {

/// Two numbers as doubles and an int: every pair of edge values, then `random_count` seeded ones, drawn from
/// all bit patterns and from where functions are used or hard to compute.
std::vector<Operands> real_samples(const Format& format, size_t random_count);

/// Every triple of values near a limit of the type, and seeded ones of every magnitude.
std::vector<Operands> integer_samples(int bits);

}  // namespace lockstep::library_test
