#pragma once

#include "frontend/spirv/module.hpp"

namespace lockstep::frontend::spirv {

/// SPIRV-Cross takes it on trust that each buffer is a struct, and that each member in one has an offset.
/// Throws an InputError if not. The module must be valid otherwise.
void check_layouts(const Module& module);

}  // namespace lockstep::frontend::spirv
