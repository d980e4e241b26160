#pragma once

#include <string>

// toml++ 3.3 asserts things that bad input makes false, such as that a key follows a table's bracket. Without
// the assertion it goes on to a proper error. Include it only through this file.
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

namespace lockstep::device {

/// A file as people save it. Throws a toml::parse_error for bad syntax, and otherwise an InputError.
toml::table read_toml(const std::string& path);

}  // namespace lockstep::device
