#pragma once

#include "frontend/glsl/tools.hpp"

namespace lockstep::frontend::glsl {

/// Compiles in this process, on one thread. A source that is past a limit ends the process.
Compilation run_glslang(const Source& source);

}  // namespace lockstep::frontend::glsl
