#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <memory>

#include "emulator/device/queue/schedule.hpp"

namespace lockstep::device {

class Event;

enum class Urgency {
  Soon,  ///< A host thread will probably wait for the command, and so run it, before the runner needs to.
  Now,
};

/// Runs the ready commands of one queue that no waiting thread has taken.
///
/// Handing a command to another thread costs far more than a small launch does. So while a queue is in use,
/// its runner only looks in every millisecond, unless it is hurried, and takes over the commands that were
/// already there the last time. When the queue is idle the thread sleeps, and after a while it ends.
/// Every function needs the schedule's lock.
class Runner : public std::enable_shared_from_this<Runner> {
  struct Entry {
    std::shared_ptr<Event> event;
    uint64_t ticket;
  };

 public:
  using Position = std::list<Entry>::iterator;

  Position add(std::shared_ptr<Event> command, Urgency urgency);
  void remove(Position position) { ready_.erase(position); }

  /// Has the ready commands started now.
  void hurry();
  /// No more commands will be submitted, so the thread need not linger.
  void retire();

 private:
  enum class State { Absent, Asleep, Watching, Hurried };

  void forget_thread_of_parent();
  void wake(State state);
  void serve();
  void drain(ScheduleLock& lock);

  std::list<Entry> ready_;
  uint64_t tickets_ = 0;  ///< How many commands have become ready so far.
  State state_ = State::Absent;
  bool retired_ = false;
  unsigned generation_ = 0;  ///< The fork_generation() that state_ is true of.
  std::condition_variable alarm_;
};

}  // namespace lockstep::device
