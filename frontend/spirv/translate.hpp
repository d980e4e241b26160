#pragma once

#include <vector>

#include "frontend/program.hpp"
#include "frontend/spirv/module.hpp"
#include "isa/link.hpp"

namespace lockstep::frontend::spirv {

struct Translation {
  isa::Object object;
  std::vector<Kernel> kernels;                  ///< Their functions are the object's.
  std::vector<isa::Function> indirect_targets;  ///< Declarations of the functions whose addresses it takes.
};

/// Safe on any module. If the module is invalid, the result may be too, so verify it.
Translation translate(const Module& module);

}  // namespace lockstep::frontend::spirv
