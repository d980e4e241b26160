#pragma once

namespace lockstep::cli {

/// From now on, Ctrl-C and the signals that would end us only break a wait and leave a mark.
void catch_signals();

/// Whether Ctrl-C has been pressed since the last call. Throws Interrupted if we have been told to end.
bool take_interrupt();

/// While one exists, a Ctrl-C that has not been taken breaks every wait, and not only one that is under way
/// as it comes. That is for a library which reads key by key, and knows nothing of our mark. Take it
/// afterwards.
class InsistentInterrupts {
 public:
  InsistentInterrupts();
  InsistentInterrupts(const InsistentInterrupts&) = delete;
  InsistentInterrupts& operator=(const InsistentInterrupts&) = delete;
  ~InsistentInterrupts();
};

}  // namespace lockstep::cli
