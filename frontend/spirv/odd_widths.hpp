#pragma once

#include "frontend/spirv/emitter.hpp"

namespace lockstep::frontend::spirv {

/// Returns false unless the instruction's meaning depends on the width of an integer that has an odd one.
bool translate_odd_width(Emitter& e, const Instruction& instruction);

}  // namespace lockstep::frontend::spirv
