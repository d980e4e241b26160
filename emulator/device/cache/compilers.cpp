#include "emulator/device/cache/compilers.hpp"

#include <algorithm>

#include "emulator/device/dispatch/jit_module.hpp"
#include "emulator/engine/host.hpp"
#include "frontend/installation.hpp"
#include "frontend/wire.hpp"
#include "isa/text.hpp"

// Each key starts with the identity of the program that makes its value. So no build of Lockstep ever reads
// another's entries, and their layout needs no version.

namespace lockstep::device {
namespace {

using frontend::Dependency;

/// As it was when first asked for, since an upgrade may replace the file while its code still serves us.
template <std::filesystem::path (*Path)()>
const Dependency& identity_of() {
  static const auto* const identity = new Dependency(Dependency::on_program(Path()));  // Outlives exit().
  return *identity;
}

std::string make_key(const auto&... parts) { return (frontend::write_message(parts) + ...); }

bool is_current(const frontend::CompileResult& result) {
  return std::ranges::all_of(result.dependencies, &Dependency::holds);
}

/// The lowered code has the specialisation and any instrumentation in it, so those need no key of their own.
std::string key_of(const engine::Program& program) {
  const auto& [module, width, has_tight_bounds] = program;
  return make_key(identity_of<jit_module_path>(), engine::host_identity(), width, has_tight_bounds,
                  isa::print(*module));
}

}  // namespace

frontend::CompileResult compile_source(const DiskCache& cache, const frontend::CompileRequest& request) {
  if (!cache) return frontend::compile_opencl_c(request);
  const std::string key = make_key(identity_of<frontend::compiler_helper_path>(), request);
  std::optional found = frontend::read_message<frontend::CompileResult>(cache.find(key).value_or(""));
  if (found && is_current(*found)) return std::move(*found);
  frontend::CompileResult result = frontend::compile_opencl_c(request);
  if (result.status == frontend::CompileStatus::Success && is_current(result))
    cache.store(key, frontend::write_message(result));
  return result;
}

std::unique_ptr<engine::Code> compile_machine_code(const DiskCache& cache, const engine::Program& program) {
  if (const jit::Tools tools = requested_tools(); tools.gdb || tools.perf)
    return jit_compiler().compile_for(tools, program);
  const std::string key = cache ? key_of(program) : "";
  std::optional code = frontend::read_message<jit::MachineCode>(cache.find(key).value_or(""));
  if (!code) {
    code = jit_compiler().compile(program);
    cache.store(key, frontend::write_message(*code));
  }
  return jit::load(std::move(*code), program);
}

}  // namespace lockstep::device
