#pragma once

#include <string_view>

namespace lockstep::fuzz {

/// Gives the bytes to the parser that `target` names, and returns whether it accepted them. Any exception
/// that leaves is a bug.
bool feed(std::string_view target, std::string_view bytes);

}  // namespace lockstep::fuzz
