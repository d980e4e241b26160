#pragma once

#include <vector>

#include "frontend/program.hpp"
#include "frontend/spirv/module.hpp"
#include "isa/link.hpp"

namespace lockstep::frontend {
struct DebugInfo;
}

namespace lockstep::frontend::spirv {

struct Translation {
  isa::Object object;
  std::vector<Kernel> kernels;                  ///< Their functions are the object's.
  std::vector<isa::Function> indirect_targets;  ///< Declarations of the functions whose addresses it takes.
};

/// Safe on any module. If the module is invalid, the result may be too, so verify it.
/// With `debug_info`, which it adds to, it also leaves notes for the debugger in the code.
Translation translate(const Module& module, DebugInfo* debug_info = nullptr);

}  // namespace lockstep::frontend::spirv
