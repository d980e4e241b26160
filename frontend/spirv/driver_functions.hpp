#pragma once

#include "frontend/spirv/unit.hpp"

namespace lockstep::frontend::spirv {

/// DPC++ expects the driver to know some functions by name, and to ignore any body that the module gives
/// them. Defines such a function, or returns false.
bool define_driver_function(Unit& unit, const Function& function);

}  // namespace lockstep::frontend::spirv
