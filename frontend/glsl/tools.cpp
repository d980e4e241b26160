#include "frontend/glsl/tools.hpp"

#include "frontend/installation.hpp"
#include "frontend/process/client.hpp"
#include "frontend/wire.hpp"

namespace lockstep::frontend::glsl {

Compilation Tools::compile(const Source& source) {
  HelperReply reply = ask_helper(private_directory() / "lockstep-glsl-compiler", write_message(source));
  if (reply.status != HelperReply::Status::Done) return {.log = std::move(reply.bytes)};
  return read_message<Compilation>(reply.bytes).value();
}

Tools& tools() {
  static Tools* const loaded = reinterpret_cast<Tools* (*)()>(
      load_private_module("liblockstep-glsl.so", "lockstep_glsl_tools", "shader tools"))();
  return *loaded;
}

}  // namespace lockstep::frontend::glsl
