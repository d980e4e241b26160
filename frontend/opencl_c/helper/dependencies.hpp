#pragma once

#include <clang/Lex/PPCallbacks.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <vector>

#include "frontend/opencl_c/dependency.hpp"

// Notes all that a compilation depends on beside its request, so that the host can tell when to repeat it.

namespace lockstep::frontend {

using Dependencies = std::vector<Dependency>;

/// Clang, LLVM and the translator, which an upgrade of the system may replace.
void note_own_libraries(Dependencies& dependencies);

/// The disk. Each path that is tried on it is noted.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> watch_disk(Dependencies& dependencies);

/// Notes the use of __DATE__, __TIME__ and __TIMESTAMP__.
std::unique_ptr<clang::PPCallbacks> watch_clock(Dependencies& dependencies);

}  // namespace lockstep::frontend
