#include "frontend/opencl_c/compiler.hpp"

#include "frontend/installation.hpp"
#include "frontend/process/client.hpp"
#include "frontend/wire.hpp"

namespace lockstep::frontend {

CompileResult compile_opencl_c(const CompileRequest& request) {
  using enum HelperReply::Status;
  HelperReply reply = ask_helper(compiler_helper_path(), write_message(request));
  if (reply.status == Done) return read_message<CompileResult>(reply.bytes).value();
  return {.status = reply.status == PastLimit ? CompileStatus::CompileError : CompileStatus::HelperFailed,
          .log = std::move(reply.bytes)};
}

}  // namespace lockstep::frontend
