#pragma once

#include <span>
#include <string>

#include "emulator/cli/manual/syntax.hpp"

namespace lockstep::cli {

/// Says why `stray`, one of the `words` that were typed, has no place in the command, and what was likely
/// meant.
std::string explain_stray_word(const CommandSyntax& command, std::span<const std::string> words,
                               const std::string& stray);

}  // namespace lockstep::cli
