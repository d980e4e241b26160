#include "emulator/device/queue/runner.hpp"

#include <chrono>
#include <exception>
#include <thread>
#include <utility>

#include "emulator/device/background.hpp"
#include "emulator/device/blocked_signals.hpp"
#include "emulator/device/fork.hpp"
#include "emulator/device/queue/event.hpp"

namespace lockstep::device {
namespace {

constexpr std::chrono::milliseconds kWatchInterval(1);
constexpr std::chrono::seconds kLingerTime(2);

}  // namespace

Runner::Position Runner::add(std::shared_ptr<Event> command, Urgency urgency) {
  const auto position = ready_.insert(ready_.end(), {std::move(command), ++tickets_});
  wake(urgency == Urgency::Now ? State::Hurried : State::Watching);
  return position;
}

void Runner::hurry() {
  if (!ready_.empty()) wake(State::Hurried);
}

void Runner::retire() {
  forget_thread_of_parent();
  retired_ = true;
  alarm_.notify_one();
  hurry();
}

void Runner::forget_thread_of_parent() {
  if (std::exchange(generation_, fork_generation()) == fork_generation()) return;
  state_ = State::Absent;
  std::construct_at(&alarm_);  // The old one counts a sleeper, which its destructor would wait for.
}

void Runner::wake(State state) {
  forget_thread_of_parent();
  if (state_ >= state) return;
  if (state_ == State::Absent) {
    try {
      const BlockedSignals blocked;
      std::thread([self = shared_from_this()] { self->serve(); }).detach();
    } catch (const std::exception&) {
      return;  // The next flush or poll tries again, and a waiting thread needs no runner.
    }
  }
  state_ = state;
  alarm_.notify_one();
}

void Runner::serve() {
  ScheduleLock lock = lock_schedule();
  while (!is_process_exiting()) {
    const uint64_t seen = tickets_;
    const bool hurried = alarm_.wait_for(lock, kWatchInterval, [&] { return state_ == State::Hurried; });
    if (hurried || (!ready_.empty() && ready_.front().ticket <= seen)) {
      drain(lock);
    } else if (tickets_ == seen) {
      state_ = State::Asleep;
      alarm_.wait_for(lock, kLingerTime, [&] { return state_ != State::Asleep || retired_; });
      if (state_ == State::Asleep) {
        state_ = State::Absent;
        return;
      }
    }
  }
}

void Runner::drain(ScheduleLock& lock) {
  const BackgroundWork work(BackgroundWork::Command);
  state_ = State::Hurried;
  while (!ready_.empty() && !is_process_exiting()) {
    const std::shared_ptr<Event> command = ready_.front().event;
    command->run(lock, Urgency::Now);
    // Leave the rest to the thread that slept on it, rather than wake that thread after each command.
    if (command->awaited_) break;
  }
  state_ = State::Watching;
}

}  // namespace lockstep::device
