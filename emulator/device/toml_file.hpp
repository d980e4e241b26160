#pragma once

// Malformed input trips toml++'s assertions, just before it would report an error. Its functions are inline,
// so every file must get it from here.
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_MAX_NESTED_VALUES 8
#include <toml++/toml.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace lockstep::device {

/// A user's TOML file. Its comments may be in any encoding. Throws an InputError that names the place if it
/// is malformed, and the limit if it is too large or too deep.
toml::table read_toml(const std::string& path, uint64_t most_bytes);

/// Throws an InputError: "PATH:LINE:COLUMN: why".
[[noreturn]] void refuse_toml(const std::string& path, const toml::source_region& place,
                              std::string_view why);

}  // namespace lockstep::device
