#include "emulator/cli/debug/signals.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "emulator/cli/process/process.hpp"

namespace lockstep::cli {
namespace {

std::atomic<bool> is_interrupted;
std::atomic<int> fatal_signal;
std::atomic<bool> insists;

/// A signal that comes just before a wait cannot break it, so SIGALRM does that in its place.
void set_reminders(bool are_on) {
  constexpr timeval kInterval{.tv_usec = 10'000};
  const itimerval timer = are_on ? itimerval{kInterval, kInterval} : itimerval{};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void mark(int signal) {
  if (signal == SIGINT) {
    is_interrupted = true;
    if (insists) set_reminders(true);
  } else if (signal != SIGALRM) {
    fatal_signal = signal;
    alarm(1);  // One reminder, late enough not to disturb the cleaning up.
  }
}

}  // namespace

void catch_signals() {
  std::signal(SIGCHLD, SIG_DFL);  // If our parent left it ignored, the program's status would be lost.
  struct sigaction action{};
  action.sa_handler = mark;
  for (const int signal : {SIGINT, SIGALRM, SIGHUP, SIGPIPE, SIGQUIT, SIGTERM})
    sigaction(signal, &action, nullptr);
}

bool take_interrupt() {
  if (fatal_signal != 0) throw Interrupted{fatal_signal};
  return is_interrupted.exchange(false);
}

InsistentInterrupts::InsistentInterrupts() {
  insists = true;
  if (is_interrupted) set_reminders(true);
}

InsistentInterrupts::~InsistentInterrupts() {
  insists = false;
  set_reminders(false);
  if (fatal_signal != 0) mark(fatal_signal);  // Its reminder shares the timer.
}

}  // namespace lockstep::cli
