#pragma once

#include "emulator/check/sites.hpp"

namespace lockstep::check {

/// Shows the checker all that decides the course of each loop that may be waiting, and lets it end the
/// work-item. If none of that ever changes again, the loop will never end.
void watch_polling_loops(Instrumented& kernel);

}  // namespace lockstep::check
