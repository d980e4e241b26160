#pragma once

#include <filesystem>

#include "emulator/jit/jit.hpp"

namespace lockstep::device {

std::filesystem::path jit_module_path();

/// Loads the JIT on first use. Throws if its module is missing.
jit::Compiler& jit_compiler();

}  // namespace lockstep::device
