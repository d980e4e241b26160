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

namespace lockstep::device {
namespace {

using namespace std::chrono_literals;

// By BackgroundWork::Kind.
constexpr std::array kLongestWaits{1s, 5s};
std::array<std::atomic<unsigned>, kLongestWaits.size()> under_way;

std::atomic<bool> is_exiting = false;

void wait_for_background_work() {
  if (is_exiting.exchange(true)) return;
  const auto start = std::chrono::steady_clock::now();
  for (size_t kind = 0; kind < under_way.size(); ++kind) {
    while (under_way[kind] != 0 && std::chrono::steady_clock::now() - start < kLongestWaits[kind])
      std::this_thread::sleep_for(100us);
  }
}

/// A forked child has none of our threads.
void forget_background_work() {
  for (std::atomic<unsigned>& count : under_way) count = 0;
}

/// Exit handlers run in reverse, so each kind's first work registers anew, to come before the destructors of
/// all that has been loaded by then.
void watch_for_exit(BackgroundWork::Kind kind) {
  static std::array<std::atomic_flag, kLongestWaits.size()> is_watched;
  if (is_watched[kind].test_and_set()) return;
  std::atexit(wait_for_background_work);
  pthread_atfork(nullptr, nullptr, forget_background_work);
}

}  // namespace

bool is_process_exiting() {
  watch_for_exit(BackgroundWork::Command);
  return is_exiting;
}

BackgroundWork::BackgroundWork(Kind kind) : kind_(kind), is_alone_(under_way[kind]++ == 0) {
  watch_for_exit(kind);
}

BackgroundWork::~BackgroundWork() { --under_way[kind_]; }

void compile_in_background(std::function<void()> work) {
  auto hold = std::make_unique<BackgroundWork>(BackgroundWork::Compilation);
  if (!hold->is_alone() || is_process_exiting()) return;
  try {
    // What the work keeps alive is destroyed before the hold ends.
    std::thread([hold = std::move(hold), work = std::move(work)]() mutable {
      std::exchange(work, nullptr)();
    }).detach();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): a later launch tries again.
  }
}

}  // namespace lockstep::device
