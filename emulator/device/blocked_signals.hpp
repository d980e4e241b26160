#pragma once

#include <csignal>

namespace lockstep::device {

/// Threads that are started while this lives never receive the host's signals, which it may be waiting for on
/// a thread of its own. Its crash handlers and profilers still reach them.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int kept : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGPROF})
      sigdelset(&blocked, kept);
    pthread_sigmask(SIG_BLOCK, &blocked, &saved_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }

 private:
  sigset_t saved_;
};

}  // namespace lockstep::device
