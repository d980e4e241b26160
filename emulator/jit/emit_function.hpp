#pragma once

#include <span>

#include "emulator/jit/memory/streams.hpp"
#include "emulator/jit/wave.hpp"

namespace lockstep::jit {

/// What the functions of one module share.
struct ModuleFacts {
  std::span<llvm::Function* const> functions;  ///< Declared, in the ISA's order.
  const Streams& streams;
  bool has_tight_bounds;
};

/// Gives Wave::output its body.
void emit_function(Wave& wave, const ModuleFacts& module);

}  // namespace lockstep::jit
