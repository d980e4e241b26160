#pragma once

#include "frontend/glsl/tools.hpp"

namespace lockstep::frontend::glsl {

inline constexpr size_t kHeaderWords = 5;

std::vector<Shader> reflect(std::vector<uint32_t> module);

}  // namespace lockstep::frontend::glsl
