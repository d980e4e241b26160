#pragma once

#include <string>
#include <string_view>

#include "isa/module.hpp"

// The text form, which docs/isa-text.md describes.

namespace lockstep::isa {

inline constexpr size_t kLongestText = size_t{64} << 20;

/// It holds everything in a module, and parse() gives an equivalent one back. Safe on any module.
std::string print(const Module& module);

/// The line that print() gives to one instruction of a block, for messages.
std::string print(const Module& module, const Function& function, Value value);

/// Throws an InputError that gives the line, or if the text is longer than kLongestText. The result is not
/// verified.
Module parse(std::string_view text);

}  // namespace lockstep::isa
