#pragma once

#include <deque>

#include "emulator/debug/code/site.hpp"
#include "emulator/debug/code/sources.hpp"

namespace lockstep::debug {

/// Stands for the file of a program that has no lines.
inline constexpr const char* kListingName = "isa";

/// For a program without lines: notes that make each instruction a line of a listing, and each value a
/// variable. Returns the listing.
std::string annotate_instructions(isa::Module& module, frontend::DebugInfo& info);

/// Replaces the loader's notes with the sites that the debugger needs, and numbers those as in `sites`.
/// Returns the first Line that each kernel comes to, or null if it has none.
std::vector<const Site*> instrument(frontend::Program& program, const frontend::DebugInfo& info,
                                    const Sources& sources, std::deque<Site>& sites);

/// Gives each of these variables that holds a pointer a twin that holds the bare address, for the debugger to
/// read and set. The original can then stay out of memory, where a pointer would lose its bounds.
void mirror_pointers(isa::Function& function);

}  // namespace lockstep::debug
