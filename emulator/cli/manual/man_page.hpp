#pragma once

#include "emulator/cli/manual/syntax.hpp"

namespace lockstep::cli {

/// Prints lockstep(1), in roff.
void print_man_page(const CommandSyntax& tool);

}  // namespace lockstep::cli
