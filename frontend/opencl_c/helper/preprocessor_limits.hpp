#pragma once

#include <clang/Lex/PPCallbacks.h>

namespace lockstep::frontend {

/// Ends the job once its includes or its macros, which can double at each line, come to too much.
std::unique_ptr<clang::PPCallbacks> limit_preprocessor(const clang::SourceManager& sources);

}  // namespace lockstep::frontend
