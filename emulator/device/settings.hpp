#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lockstep/config.hpp"

namespace lockstep::device {

/// One field of Config, as a flag and as an environment variable.
struct Setting {
  const char* name;      ///< The flag without its dashes: "subgroup-size".
  const char* variable;  ///< "LOCKSTEP_SUBGROUP_SIZE".
  const char* syntax;    ///< Stands for the value in help text: "N", "auto|interpreter|jit".
  const char* help;
  /// Throws an InputError that names the valid choices, but not the setting.
  void (*parse)(Config& config, std::string_view text);
  /// Text that `parse` accepts, in any working directory; empty if the field is unset.
  std::string (*format)(const Config& config);
  const char* implied = nullptr;  ///< The value of the flag by itself, if it may stand so.
};

std::span<const Setting> settings();

/// The defaults, overridden by each variable that is set and not empty. An InputError names the variable.
Config config_from_environment();

/// Throws an InputError if a field holds a value that its flag would refuse.
void validate(const Config& config);

}  // namespace lockstep::device
