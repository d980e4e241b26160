#pragma once

#include "frontend/glsl/tools.hpp"

// The functions behind Tools.

namespace lockstep::frontend::glsl {

Compilation compile(const Source& source);
std::vector<Shader> reflect(std::span<const uint32_t> module);

}  // namespace lockstep::frontend::glsl
