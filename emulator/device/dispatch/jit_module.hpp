#pragma once

#include <filesystem>

#include "emulator/jit/jit.hpp"

namespace lockstep::device {

std::filesystem::path jit_module_path();

/// Loads the JIT on first use. Throws if its module is missing.
jit::Compiler& jit_compiler();

/// Those that LOCKSTEP_JIT_SYMBOLS names. Throws an InputError if it names anything else.
jit::Tools requested_tools();

}  // namespace lockstep::device
