#pragma once

#include <mutex>

// What all queues of a process share. Events depend on each other across queues and devices, so one lock
// guards them all. It is never held while a command or a callback runs.

namespace lockstep::device {

using ScheduleLock = std::unique_lock<std::mutex>;

ScheduleLock lock_schedule();

// The rest needs the lock.

/// Sleeps until announce_settling(), or for no reason.
void wait_for_settling(ScheduleLock& lock);
void announce_settling();

}  // namespace lockstep::device
