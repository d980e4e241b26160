#pragma once

#include "frontend/spirv/module.hpp"

namespace lockstep::frontend::spirv {

inline constexpr std::string_view kReconvergenceExtension = "SPV_KHR_maximal_reconvergence";

/// Throws an InputError that names the stage, capabilities, extensions or mode that we lack.
void check_shader_support(const Module& module);

}  // namespace lockstep::frontend::spirv
