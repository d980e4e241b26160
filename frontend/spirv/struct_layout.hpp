#pragma once

#include <string>

#include "frontend/spirv/types.hpp"

namespace lockstep::frontend::spirv {

/// For KernelParameter::layout.
std::string describe_layout(const Module& module, const Type& type);

}  // namespace lockstep::frontend::spirv
