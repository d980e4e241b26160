#include "emulator/device/queue/schedule.hpp"

#include <pthread.h>

#include <condition_variable>

namespace lockstep::device {
namespace {

struct Schedule {
  std::mutex mutex;
  std::condition_variable changed;
};

/// Never destroyed, since runners and the host's own static destructors use it until the very end.
Schedule& schedule() {
  static Schedule* const instance = [] {
    auto* const created = new Schedule;
    // A forked child has no runners, and must not inherit the lock from one.
    pthread_atfork([] { schedule().mutex.lock(); }, [] { schedule().mutex.unlock(); },
                   [] { schedule().mutex.unlock(); });
    return created;
  }();
  return *instance;
}

}  // namespace

ScheduleLock lock_schedule() { return ScheduleLock(schedule().mutex); }

void wait_for_settling(ScheduleLock& lock) { schedule().changed.wait(lock); }

void announce_settling() { schedule().changed.notify_all(); }

}  // namespace lockstep::device
