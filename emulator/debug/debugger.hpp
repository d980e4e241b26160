#pragma once

#include <memory>
#include <span>

#include "emulator/debug/target.hpp"
#include "frontend/build.hpp"
#include "frontend/opencl_c/compiler.hpp"

namespace lockstep::debug {

/// The debugging engine, as the device sees it. It installs no signal handler and never touches a terminal.
/// Thread-safe.
class Debugger {
 public:
  /// Null unless `lockstep debug` has started this process.
  static Debugger* attached();

  /// Keeps the text that a module was compiled from, which may be in no file.
  void remember_source(const frontend::CompileRequest& request, const frontend::SpirvWords& module);

  /// As frontend::build_program(), but the code reports to the debugger, and must be launched through run().
  std::shared_ptr<const frontend::Program> build(std::span<const frontend::SpirvWords> modules);

  /// Runs a launch on the calling thread, after any other that is under way.
  void run(const frontend::Program& program, size_t kernel, const LaunchPlan& plan);

 private:
  struct State;
  explicit Debugger(const char* socket);

  std::unique_ptr<State> state_;
};

}  // namespace lockstep::debug
