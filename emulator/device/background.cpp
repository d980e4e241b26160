#include "emulator/device/background.hpp"

#include <pthread.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

#include "emulator/device/blocked_signals.hpp"

namespace lockstep::device {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// By BackgroundWork::Kind.
constexpr std::array kLongestWaits{1s, 5s};
std::array<std::atomic<unsigned>, kLongestWaits.size()> under_way;

std::atomic<bool> is_exiting = false;

void wait_for(BackgroundWork::Kind kind, Clock::time_point start) {
  while (under_way[kind] != 0 && Clock::now() - start < kLongestWaits[kind])
    std::this_thread::sleep_for(100us);
}

void wait_at_exit(int /*status*/, void* /*argument*/) {
  if (is_exiting.exchange(true)) return;
  const auto start = Clock::now();
  wait_for(BackgroundWork::Command, start);
  wait_for(BackgroundWork::Compilation, start);
}

void wait_at_fork() { wait_for(BackgroundWork::Compilation, Clock::now()); }

/// A forked child has none of our threads.
void forget_background_work() {
  for (std::atomic<unsigned>& count : under_way) count = 0;
}

/// Exit handlers run in reverse, so each kind's first work registers anew, to come before the destructors of
/// all that has been loaded by then.
void watch_for_exit(BackgroundWork::Kind kind) {
  static std::array<std::atomic_flag, kLongestWaits.size()> is_watched;
  if (is_watched[kind].test_and_set()) return;
  on_exit(wait_at_exit, nullptr);
  pthread_atfork(kind == BackgroundWork::Compilation ? wait_at_fork : nullptr, nullptr,
                 forget_background_work);
}

}  // namespace

bool is_process_exiting() {
  watch_for_exit(BackgroundWork::Command);
  return is_exiting;
}

BackgroundWork::BackgroundWork(Kind kind) : kind_(kind), is_alone_(under_way[kind]++ == 0) {
  watch_for_exit(kind);
}

BackgroundWork::~BackgroundWork() {
  activity_.reset();  // Before a waiting fork() goes ahead.
  --under_way[kind_];
}

void compile_in_background(std::function<void()> work) {
  auto hold = std::make_unique<BackgroundWork>(BackgroundWork::Compilation);
  if (!hold->is_alone() || is_process_exiting()) return;
  try {
    const BlockedSignals blocked;
    // What the work keeps alive is destroyed before the hold ends.
    std::thread([hold = std::move(hold), work = std::move(work)]() mutable {
      std::exchange(work, nullptr)();
    }).detach();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): a later launch tries again.
  }
}

}  // namespace lockstep::device
