#pragma once

#include "emulator/jit/backend.hpp"
#include "emulator/jit/jit.hpp"

namespace lockstep::jit {

/// The symbol that a kernel has in an object with lines.
std::string described_symbol(const engine::Program& program);

/// Loads an object that has lines, and makes it known to the tools for as long as it lives.
std::unique_ptr<engine::Code> load_and_register(Object object, const engine::Program& program, Tools tools);

}  // namespace lockstep::jit
