#pragma once

#include <chrono>
#include <unordered_map>

#include "emulator/check/context.hpp"

namespace lockstep::check {

/// Tells when a work-group that runs alone has nothing left but loops that go round without any change.
class DeadlockCheck {
 public:
  explicit DeadlockCheck(Context& context) : context_(context) {}

  void note_progress() { idle_trips_ = 0; }
  void watch(const Event& event);
  /// Whether the loop is to be abandoned.
  bool finish_trip(const Event& event);

 private:
  Context& context_;
  std::unordered_map<uint64_t, uint64_t> hashes_;  // Of what each subgroup last showed at each site.
  uint64_t idle_trips_ = 0;
  std::chrono::steady_clock::time_point idle_since_;
};

}  // namespace lockstep::check
