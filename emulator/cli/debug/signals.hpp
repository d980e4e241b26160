#pragma once

namespace lockstep::cli {

/// From now on, Ctrl-C and the signals that would end us only break a wait and leave a mark.
void catch_signals();

/// Whether Ctrl-C has been pressed since the last call. Throws Interrupted if we have been told to end.
bool take_interrupt();

}  // namespace lockstep::cli
