#pragma once

#include <vector>

#include "frontend/shader.hpp"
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
/// With `debug_info`, which it adds to, it also leaves notes for the debugger in the code. A module of
/// shaders needs the interfaces of its entry points.
Translation translate(const Module& module, DebugInfo* debug_info = nullptr,
                      std::span<const Shader> shaders = {});

/// The module's words, with a plain constant for each length of an array that an OpSpecConstantOp gives.
std::vector<uint32_t> with_plain_lengths(const Module& module, Words words);

}  // namespace lockstep::frontend::spirv
