#pragma once

#include <string>

#include "emulator/jit/machine_code.hpp"
#include "emulator/jit/remarks.hpp"

// The JIT is a module of its own, so that a process pays for LLVM only if it compiles. This is its interface.

namespace lockstep::jit {

/// Those that are to be told the names and lines of compiled code.
struct Tools {
  bool gdb = false;
  bool perf = false;
};

/// Thread-safe. `cpu` is one of LLVM's processor names, or empty for the host.
class Compiler {
 public:
  virtual MachineCode compile(const engine::Program& program, const std::string& cpu = {}) = 0;
  virtual std::unique_ptr<engine::Code> compile_for(Tools tools, const engine::Program& program) = 0;
  virtual std::string llvm_text(const engine::Program& program) = 0;
  virtual std::string assembly(const engine::Program& program) = 0;
  virtual std::vector<Remark> remarks(const engine::Program& program) = 0;

 protected:
  ~Compiler() = default;
};

/// The module's one export, a `Compiler* ()`.
inline constexpr const char* kEntryPoint = "lockstep_jit_compiler";

}  // namespace lockstep::jit
