#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "emulator/device/dispatch/launch.hpp"
#include "frontend/program.hpp"
#include "isa/lowering/inputs.hpp"

namespace lockstep::device {

/// The time limit of one launch. When it passes, a thread of its own sets a flag, which the kernel reads on
/// each trip of a loop and the workers after each work-group. Thread-safe.
class Deadline {
 public:
  /// Unwinds from a worker to the launch.
  struct Passed {};

  explicit Deadline(double seconds) : seconds_(seconds) {}

  /// The time counts from the first call, so that compiling the kernel takes none of it.
  void start();
  bool has_passed() const { return flag_ != 0; }
  uint64_t flag_address() const { return reinterpret_cast<uint64_t>(&flag_); }

  /// Throws Passed. Of several places, the first that has a line is kept.
  [[noreturn]] void stop_at(isa::StopPlace place);
  Diagnostic describe(const frontend::Program& program, const frontend::Kernel& kernel) const;

 private:
  double seconds_;
  std::atomic<uint32_t> flag_ = 0;
  std::mutex mutex_;
  isa::StopPlace place_{};
  std::jthread timer_;
};

}  // namespace lockstep::device
