#include <fmt/core.h>
#include <llvm/Support/ErrorHandling.h>

#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <span>
#include <sstream>
#include <string_view>

#include "frontend/opencl_c/helper/compile.hpp"
#include "frontend/process/protocol.hpp"
#include "frontend/process/server.hpp"
#include "frontend/wire.hpp"

namespace lockstep::frontend {
namespace {

constexpr int kBadUsage = 2;

std::string answer(std::string_view request) {
  return write_message(compile(read_message<CompileRequest>(request).value(), LineInformation::Keep));
}

int serve() {
  // LLVM's containers call malloc.
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { refuse_for_memory(); });
  return start_server({answer, {.gibibytes = 8, .processor_seconds = 300}});
}

/// Compiles a built-in kernel or a part of the library. It gets no lines, so that faults in it are laid to
/// its caller.
int compile_file(const char* input, const char* output, std::span<char*> options) {
  std::ifstream file(input, std::ios::binary);
  if (!file) {
    fmt::print(stderr, "error: cannot read {}\n", input);
    return kBadUsage;
  }
  std::ostringstream source;
  source << file.rdbuf();
  std::ostringstream quoted_options;
  for (const char* option : options) quoted_options << std::quoted(option) << ' ';

  const CompileResult result = compile(
      {.source = source.str(),
       .file_name = input,
       .options = quoted_options.str(),
       .extensions = {"cl_khr_fp16", "cl_khr_fp64", "cl_khr_int64_base_atomics",
                      "cl_khr_int64_extended_atomics", "cl_khr_subgroups", "cl_khr_subgroup_extended_types",
                      "cl_khr_subgroup_non_uniform_vote", "cl_khr_subgroup_ballot",
                      "cl_khr_subgroup_non_uniform_arithmetic", "cl_khr_subgroup_shuffle",
                      "__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst",
                      "__opencl_c_atomic_scope_device", "__opencl_c_fp64", "__opencl_c_generic_address_space",
                      "__opencl_c_program_scope_global_variables", "__opencl_c_subgroups",
                      "__opencl_c_work_group_collective_functions"}},
      LineInformation::Omit);
  fmt::print(stderr, "{}", result.log);
  if (result.status != CompileStatus::Success) return EXIT_FAILURE;

  const auto bytes = std::as_bytes(std::span(result.spirv));
  if (!std::ofstream(output, std::ios::binary)
           .write(reinterpret_cast<const char*>(bytes.data()), bytes.size())
           .flush()) {
    fmt::print(stderr, "error: cannot write {}\n", output);
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

int run(std::span<char*> arguments) {
  using namespace std::literals;
  if (arguments.size() == 1 && arguments[0] == std::string_view(kServeOption)) return serve();
  if (arguments.size() >= 3 && arguments[1] == "-o"sv) {
    return compile_file(arguments[0], arguments[2], arguments.subspan(3));
  }
  fmt::print(stderr, "usage: lockstep-compiler FILE -o OUT.spv [BUILD OPTIONS]\n");
  return kBadUsage;
}

}  // namespace
}  // namespace lockstep::frontend

// The host is waiting, so LLVM's static destructors are skipped.
int main(int count, char** arguments) {
  std::_Exit(lockstep::frontend::run({arguments + 1, arguments + count}));
}
