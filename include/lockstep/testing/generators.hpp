#pragma once

#include <string>
#include <vector>

#include "lockstep/testing/catch.hpp"
#include "lockstep/testing/subgroup.hpp"

// For Catch2's GENERATE. Each yields Subgroups.

namespace lockstep::testing {

/// 1, 2, 4 and so on to 128. Under CMake's lockstep_add_test, each CTest test has one of them.
inline auto every_size() { return Catch::Generators::from_range(detail::subgroups_of_this_test()); }

inline auto sizes(const std::vector<unsigned>& chosen) {
  if (chosen.empty()) throw Error("a generator needs at least one size");
  return Catch::Generators::from_range(std::vector<Subgroup>(chosen.begin(), chosen.end()));
}

/// Each of these profiles at each of its sizes.
inline auto profiles(std::initializer_list<std::string> chosen) {
  return Catch::Generators::from_range(subgroups_of_profiles(chosen));
}

inline auto every_profile() {
  return Catch::Generators::from_range(subgroups_of_profiles(built_in_profiles()));
}

}  // namespace lockstep::testing
