#pragma once

#include <memory>

#include "emulator/check/setup.hpp"
#include "frontend/program.hpp"

// Finds the faults of kernels: see docs/check.md. A kernel is instrumented in the ISA (instrument/), so that
// either engine can run it, and calls the checker once for a whole subgroup.

namespace lockstep::check {

/// A kernel's instrumented forms. It needs a different one when other arguments must be watched. Thread-safe.
class CheckedKernel {
 public:
  /// Throws an InputError if the kernel is past one of our limits. `program` must outlive this.
  CheckedKernel(const frontend::Program& program, size_t kernel, Check kinds, bool finds_deadlocks);
  ~CheckedKernel();

 private:
  friend class Checker;
  struct State;
  std::unique_ptr<State> state_;
};

struct LaunchState;

/// Checks one launch.
class Checker final : public engine::Observer {
 public:
  Checker(CheckedKernel& kernel, Setup setup);
  ~Checker() override;

  /// What is to run in the kernel's place.
  std::shared_ptr<const isa::Module> instrumented() const;
  std::unique_ptr<engine::WorkerObserver> attach(const engine::Worker& worker) override;
  /// Once the launch has ended.
  std::vector<Diagnostic> take_diagnostics();

 private:
  std::unique_ptr<LaunchState> state_;
};

}  // namespace lockstep::check
