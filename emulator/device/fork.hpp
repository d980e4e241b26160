#pragma once

// A forked child has none of its parent's other threads, and the locks that they held stay taken. So it may
// use Lockstep only if no thread was inside it at the fork, and it must not count on any thread of ours.

namespace lockstep::device {

/// Marks a thread as inside Lockstep while it lives.
class Activity {
 public:
  Activity();
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity();
};

/// Whether this process was forked during an Activity. Then it must take none of our locks.
bool is_stranded();

inline constexpr const char* kWhyStranded =
    "this process was forked while Lockstep was at work on another thread, so it cannot use Lockstep; fork "
    "when all calls have returned and all queues have finished, or start a new process";

/// How many forks lie between this process and the one that loaded us.
unsigned fork_generation();

}  // namespace lockstep::device
