#pragma once

#include <string_view>

#include "emulator/jit/machine_code.hpp"

namespace lockstep::jit {

/// Turns an ELF object into an image, its entry point and its imports.
MachineCode link(std::string_view object);

}  // namespace lockstep::jit
