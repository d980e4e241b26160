#pragma once

#include <functional>
#include <optional>

#include "emulator/device/fork.hpp"

// Work on threads of our own, which exit() must not tear the libraries down under. It waits for such work,
// but not for ever: a kernel may never end, and the process must.

namespace lockstep::device {

/// Once this is true no background work begins, and commands run only on threads that wait for them.
bool is_process_exiting();

/// Holds exit() back while it lives. Ask is_process_exiting() after making one. A compilation holds fork()
/// back too: the host cannot know of it, and would strand its child.
class BackgroundWork {
 public:
  enum Kind { Command, Compilation };

  explicit BackgroundWork(Kind kind);
  BackgroundWork(const BackgroundWork&) = delete;
  BackgroundWork& operator=(const BackgroundWork&) = delete;
  ~BackgroundWork();

  /// Whether there was no other work of its kind when it began.
  bool is_alone() const { return is_alone_; }

 private:
  Kind kind_;
  bool is_alone_;
  std::optional<Activity> activity_{std::in_place};
};

/// Starts `work` on a thread of its own. Does nothing if another compilation is under way, so that these
/// never crowd out the program's own work.
void compile_in_background(std::function<void()> work);

}  // namespace lockstep::device
