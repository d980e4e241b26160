#pragma once

#include <functional>

#include "isa/module.hpp"

// Each pass takes and leaves an ordered function. Those that return a bool say whether they changed it.

namespace lockstep::isa {

/// Turns variables that are only loaded and stored at constant offsets into SSA values. They start as zero.
bool promote_variables(Function& function);

/// Folds constants and constant branches, shares equal values and drops phis that choose nothing.
bool simplify_values(Function& function);

/// A bool in memory is a byte, and so is the phi that promotion makes of it. This makes it a bool again.
bool narrow_flags(Function& function);

void remove_dead_code(Function& function);

/// Merges blocks, skips empty ones, and turns branches around a little arithmetic into selects.
bool simplify_branches(Function& function);

/// Unrolls loops of a known, small count where that promotes an array or costs little.
bool unroll_loops(Function& function);

/// Moves pure instructions out of the loops in which they do not change.
void hoist_invariants(Function& function);

/// Bounds the length of a block, and with it the time that LLVM takes over each.
void split_long_blocks(Function& function);

/// Renumbers the values, leaving out the dead ones.
void compact(Function& function);

/// A module whose function 0 is `entry`, optimised, with the functions that it still calls after inlining.
/// Callers come before their callees, and only the entry has barriers. Globals keep their numbers, but not
/// their data. Throws an InputError if the result would be too large.
Module extract_and_inline(const Module& module, uint32_t entry);

/// The same without optimising, so that the code is as it was written, and with a Frame for each call that is
/// expanded. All are, but those of a function that `stays` picks once its own calls have been dealt with.
Module extract_and_expand(const Module& module, uint32_t entry,
                          const std::function<bool(const Function&)>& stays);

/// Keeps function 0 and those that it reaches, callers first.
void remove_uncalled_functions(Module& module);

}  // namespace lockstep::isa
