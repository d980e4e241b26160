#pragma once

#include "frontend/spirv/emitter.hpp"

namespace lockstep::frontend::spirv {

/// Of two vectors of halves, floats or doubles that have the same length.
Value dot_product(Emitter& e, const Values& a, const Values& b);

}  // namespace lockstep::frontend::spirv
