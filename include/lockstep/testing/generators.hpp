#pragma once

#include <exception>
#include <string>
#include <utility>
#include <vector>

#include "lockstep/testing/catch.hpp"
#include "lockstep/testing/subgroup.hpp"

// For Catch2's GENERATE. Each yields Subgroups.

namespace lockstep::testing {
namespace detail {

/// Catch2 crashes if a generator throws while it is being made. This one throws when it is asked for its
/// value, which is an ordinary failure of the test.
class FailedGenerator final : public Catch::Generators::IGenerator<Subgroup> {
 public:
  explicit FailedGenerator(std::exception_ptr failure) : failure_(std::move(failure)) {}

  const Subgroup& get() const override { std::rethrow_exception(failure_); }
  bool next() override { return false; }

 private:
  std::exception_ptr failure_;
};

template <class List>
Catch::Generators::GeneratorWrapper<Subgroup> generator_of(const List& list_subgroups) {
  try {
    return Catch::Generators::from_range(list_subgroups());
  } catch (...) {
    return {detail::make_unique<FailedGenerator>(std::current_exception())};
  }
}

}  // namespace detail

/// 1, 2, 4 and so on to 128. Under CMake's lockstep_add_test, each CTest test has one of them.
inline auto every_size() { return detail::generator_of(detail::subgroups_of_this_test); }

inline auto sizes(const std::vector<unsigned>& chosen) {
  return detail::generator_of([&] {
    if (chosen.empty()) throw Error("a generator needs at least one size");
    return std::vector<Subgroup>(chosen.begin(), chosen.end());
  });
}

/// Each of these profiles at each of its sizes.
inline auto profiles(std::initializer_list<std::string> chosen) {
  return detail::generator_of([&] { return subgroups_of_profiles(chosen); });
}

inline auto every_profile() {
  return detail::generator_of([] { return subgroups_of_profiles(built_in_profiles()); });
}

}  // namespace lockstep::testing
