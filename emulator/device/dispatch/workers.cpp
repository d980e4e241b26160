#include "emulator/device/dispatch/workers.hpp"

#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/tbb_allocator.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <optional>
#include <thread>
#include <tuple>
#include <utility>

#include "emulator/device/blocked_signals.hpp"
#include "emulator/device/fork.hpp"

namespace lockstep::device {
namespace {

/// How long the caller polls for its helpers before it sleeps. About what waking up would cost it.
constexpr std::chrono::microseconds kPollTime(100);

unsigned usable_processors() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return std::thread::hardware_concurrency();
  return CPU_COUNT(&allowed);
}

constexpr unsigned kNever = ~0U;
/// The fork_generation() in which we first used oneTBB.
std::atomic<unsigned> started_in = kNever;

/// In a child of that process oneTBB has lost its threads, and their locks may be taken.
bool has_lost_threads() { return started_in < fork_generation(); }

/// An offer to help with a job. It outlives the job, so that the caller need not wait for a sleeping worker
/// to wake up and find that it came too late.
class Invitation {
 public:
  explicit Invitation(const std::function<void()>& job) : job_(job) {}

  void accept() {
    if (!(state_.fetch_add(1) & kClosed)) run();
    if (state_.fetch_sub(1) == kClosed + 1) state_.notify_one();
  }

  void run() {
    try {
      job_();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  /// Waits for those that have accepted, and passes on the first exception.
  void close() {
    uint32_t state = state_ |= kClosed;
    const auto deadline = std::chrono::steady_clock::now() + kPollTime;
    for (; state != kClosed; state = state_) {
      if (std::chrono::steady_clock::now() < deadline) {
        std::this_thread::yield();
      } else {
        state_.wait(state);
      }
    }
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  static constexpr uint32_t kClosed = 1U << 31;

  const std::function<void()>& job_;
  std::atomic<uint32_t> state_ = 0;  ///< kClosed, plus the number of helpers at work.
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

/// The caller works outside the arena, so any number of threads can share jobs at once.
struct Workers::Arena {
  explicit Arena(unsigned helpers) : tasks(static_cast<int>(helpers), /*reserved_for_masters=*/0) {}

#ifdef __SANITIZE_THREAD__
  // ThreadSanitizer cannot see how a prebuilt oneTBB hands over a task, or memory.
  using Allocator = std::allocator<Invitation>;
  void start(const auto& task) { std::thread(task).detach(); }
#else
  // At exit a task may still hold an invitation. On the heap, a host's LeakSanitizer would take that for a
  // leak.
  using Allocator = tbb::tbb_allocator<Invitation>;
  void start(const auto& task) { tasks.enqueue(task); }
#endif

  tbb::task_arena tasks;
  std::atomic<bool> is_started = false;
};

Workers::Workers(unsigned threads) : count_(usable_processors()) {
  // oneTBB starts no more workers than there are processors, unless told so for the whole process.
  if (threads != 0) count_ = std::min(count_, threads);
  if (count_ > 1) arena_ = std::make_unique<Arena>(count_ - 1);
}

Workers::~Workers() {
  if (has_lost_threads()) std::ignore = arena_.release();
}

void Workers::share(const std::function<void()>& job) {
  if (!arena_ || has_lost_threads()) return job();
  const auto invitation = std::allocate_shared<Invitation>(Arena::Allocator(), job);
  try {
    std::optional<BlockedSignals> blocked;
    if (!arena_->is_started) {
      blocked.emplace();
      started_in = fork_generation();
      arena_->is_started = true;
    }
    for (unsigned helper = 1; helper < count_; ++helper)
      arena_->start([invitation] { invitation->accept(); });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the job gets done with fewer helpers.
  }
  invitation->run();
  invitation->close();
}

}  // namespace lockstep::device
