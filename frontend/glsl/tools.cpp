#include "frontend/glsl/tools.hpp"

#include "frontend/installation.hpp"

namespace lockstep::frontend::glsl {

Tools& tools() {
  static Tools* const loaded = reinterpret_cast<Tools* (*)()>(
      load_private_module("liblockstep-glsl.so", "lockstep_glsl_tools", "shader tools"))();
  return *loaded;
}

}  // namespace lockstep::frontend::glsl
