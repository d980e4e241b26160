#pragma once

#include "frontend/glsl/tools.hpp"

// The functions behind Tools.

namespace lockstep::frontend::glsl {

inline constexpr size_t kHeaderWords = 5;

Compilation compile(const Source& source);
std::vector<Shader> reflect(std::vector<uint32_t> module);

}  // namespace lockstep::frontend::glsl
