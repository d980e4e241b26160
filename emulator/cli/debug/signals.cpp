#include "emulator/cli/debug/signals.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

#include "emulator/cli/process/process.hpp"

namespace lockstep::cli {
namespace {

std::atomic<bool> is_interrupted;
std::atomic<int> fatal_signal;

void mark(int signal) {
  if (signal == SIGINT) {
    is_interrupted = true;
  } else if (signal != SIGALRM) {
    fatal_signal = signal;
    alarm(1);  // In case it has come just before a wait, which it then could not break.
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

}  // namespace lockstep::cli
