#include <cstdio>
#include <cstdlib>

#include "frontend/glsl/helper/compile.hpp"
#include "frontend/process/protocol.hpp"
#include "frontend/process/server.hpp"
#include "frontend/wire.hpp"

namespace lockstep::frontend {
namespace {

std::string answer(std::string_view request) {
  return write_message(glsl::run_glslang(read_message<glsl::Source>(request).value()));
}

}  // namespace
}  // namespace lockstep::frontend

int main(int count, char** arguments) {
  using namespace lockstep::frontend;
  // glslang tells nobody of its macros, so only these limits stop one that expands without end.
  if (count == 2 && arguments[1] == std::string_view(kServeOption))
    return start_server({answer, {.gibibytes = 1, .processor_seconds = 20}});
  std::fputs("Lockstep starts this program itself, to compile GLSL.\n", stderr);
  return EXIT_FAILURE;
}
