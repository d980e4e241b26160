#pragma once

#include <string_view>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

// What is done to clang's IR before the SPIR-V translator sees it. None of it optimises: that would merge
// subgroup operations from different branches.

namespace lockstep::frontend {

/// The labels around each loop statement. No identifier can be spelled like them.
inline constexpr std::string_view kBeforeLoop = "loop.before";
inline constexpr std::string_view kAfterLoop = "loop.after";

/// Turns those labels into a call of `__lockstep_loop_begin(id)` in the loop's header and one of
/// `__lockstep_loop_end(id)` in its last block, and drops unreachable blocks.
void record_loop_extents(llvm::Function& function);

/// Clang is asked to zero each variable that is declared without a value. This turns that into the start of
/// the variable's lifetime, which tells checks where, and how often, it loses its contents.
void mark_declarations(llvm::Function& function);

/// Clang reads and writes a whole vector to get at some of its components. That would undo the writes of
/// other work-items to the rest, so this leaves accesses to just the components named.
void narrow_vector_accesses(llvm::Function& function);

/// These replace what the translator rejects, mistranslates or turns into invalid SPIR-V.
void legalize_function(llvm::Function& function);
void legalize_globals(llvm::Module& module);
/// Needs legalize_globals() to have set apart the program's own overloaded functions.
void legalize_builtin_calls(llvm::Module& module);

/// Takes the short cuts in float that -cl-unsafe-math-optimizations allows, where they are faster here.
void relax_maths(llvm::Module& module);

/// Of `long long` and of literals that end in LL, as in every OpenCL C compiler that is built on clang.
inline constexpr unsigned kWideBits = 128;

/// Turns arithmetic on such integers into calls of the built-in library.
void expand_wide_arithmetic(llvm::Function& function);

/// SPIR-V has neither such integers nor empty arrays. Makes the first pairs of longs and the second empty
/// structs, in the same layout. Needs the arithmetic to be expanded.
void replace_unsupported_types(llvm::Module& module);

}  // namespace lockstep::frontend
