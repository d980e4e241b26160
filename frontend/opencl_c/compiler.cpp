#include "frontend/opencl_c/compiler.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <system_error>

#include "frontend/opencl_c/connection.hpp"
#include "frontend/opencl_c/protocol.hpp"

namespace lockstep::frontend {
namespace {

CompileResult run_job(const std::string& job) {
  try {
    const CompilerConnection connection;
    send_all(connection.socket(), job);
    const std::string reply = receive_all(connection.socket());
    const size_t separator = reply.find('\0');
    if (separator != std::string::npos) {
      if (auto result = read_message<CompileResult>(std::string_view(reply).substr(separator + 1)))
        return std::move(*result);
    }
    return {.log = "error: the OpenCL C compiler (lockstep-compiler) crashed\n" + reply.substr(0, separator)};
  } catch (const std::system_error& error) {
    return {.log = fmt::format("error: {}\n", error.what())};
  }
}

}  // namespace

CompileResult compile_opencl_c(const CompileRequest& request) {
  std::error_code ignored;  // If the directory is gone, relative paths find nothing.
  const std::string job = write_message(CompileJob{request, std::filesystem::current_path(ignored)});
  CompileResult result = run_job(job);
  // A helper that has just been killed may still accept jobs and lose them: one in a worker, one in its
  // queue.
  for (int retries = 2; retries > 0 && result.status == CompileStatus::HelperFailed; --retries)
    result = run_job(job);
  return result;
}

}  // namespace lockstep::frontend
