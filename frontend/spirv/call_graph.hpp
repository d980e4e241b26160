#pragma once

#include "frontend/spirv/module.hpp"

namespace lockstep::frontend::spirv {

/// Checks the limits on calls. It comes before the validator, whose time grows with the square of their
/// depth. A shader may not recurse at all; for kernels the linker refuses the recursion that they can reach.
void check_calls(const Module& module);

}  // namespace lockstep::frontend::spirv
