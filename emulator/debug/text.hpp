#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::debug {

std::string_view trim(std::string_view text);

/// Without their endings, of any kind, and without a byte order mark.
std::vector<std::string> split_lines(std::string_view text);

/// ` Did you mean "NAME"?` for the nearest of the names, or nothing if none is near.
std::string suggestion(std::string_view given, std::span<const std::string> names);

}  // namespace lockstep::debug
