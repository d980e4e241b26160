#pragma once

#include "frontend/spirv/unit.hpp"

namespace lockstep::frontend::spirv {

class Annotator;

/// Gives the function's declaration in the unit's object an ordered body.
void translate_function(Unit& unit, const Function& function, Annotator* annotator);

}  // namespace lockstep::frontend::spirv
