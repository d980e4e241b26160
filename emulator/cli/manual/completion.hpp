#pragma once

#include <span>
#include <string>

#include "emulator/cli/manual/syntax.hpp"

namespace lockstep::cli {

/// Answers the shells' completion scripts. `words` follow "lockstep", and the last is the one being typed.
///
/// The first line says what the shell should offer by itself: "nothing", "files", "folders", or "program N"
/// if another command line starts at word N, counted from 0. Each further line is a whole word to offer, with
/// its description after a tab if it has one.
void print_completions(const CommandSyntax& tool, std::span<const std::string> words);

}  // namespace lockstep::cli
