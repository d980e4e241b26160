#include "emulator/device/dispatch/deadline.hpp"

#include <fmt/core.h>

#include <chrono>
#include <condition_variable>

#include "emulator/device/blocked_signals.hpp"

namespace lockstep::device {

void Deadline::start() {
  const std::lock_guard lock(mutex_);
  if (timer_.joinable()) return;
  const BlockedSignals blocked;
  timer_ = std::jthread([this](const std::stop_token& launch_ended) {
    std::mutex mutex;
    std::unique_lock waiting(mutex);
    std::condition_variable_any().wait_for(waiting, launch_ended, std::chrono::duration<double>(seconds_),
                                           [] { return false; });
    flag_ = 1;
  });
}

void Deadline::stop_at(isa::StopPlace place) {
  const std::lock_guard lock(mutex_);
  if (place_.line == 0) place_ = place;
  throw Passed{};
}

Diagnostic Deadline::describe(const frontend::Program& program, const frontend::Kernel& kernel) const {
  const bool has_line = place_.line != 0;
  return {.kind = "timeout",
          .file = has_line ? program.module.files[place_.file] : "",
          .line = place_.line,
          .column = place_.column,
          .message = fmt::format("kernel '{}' was stopped after {} s{}", kernel.name, seconds_,
                                 has_line ? ", in this loop" : ""),
          .fails_launch = true,
          .kernel = kernel.name};
}

}  // namespace lockstep::device
