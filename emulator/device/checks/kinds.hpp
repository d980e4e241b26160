#pragma once

#include <array>
#include <string_view>

#include "lockstep/config.hpp"

namespace lockstep::device {

/// A word of the `check` setting.
struct CheckName {
  std::string_view name;
  Check checks;
  bool is_kind = true;  ///< Diagnostics of this kind exist, and suppressions may name it.
};

inline constexpr auto kCheckNames = std::to_array<CheckName>({
    {"all", Check::All, false},
    {"bounds", Check::Bounds},
    {"race", Check::Race},
    {"uninit", Check::Uninit},
    {"barrier", Check::Barrier},
    {"subgroup", Check::Subgroup},
    {"api", Check::Api},
    {"same-value", Check::SameValue, false},
    {"none", Check::None, false},
});

/// The other kinds of diagnostic. No check looks for these, and they always fail their launch.
inline constexpr std::array<std::string_view, 2> kFatalKinds = {"assert", "timeout"};

}  // namespace lockstep::device
