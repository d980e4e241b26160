#pragma once

#include <algorithm>

#include "tests/bench/measurement.hpp"
#include "tests/bench/stopwatch.hpp"

namespace lockstep::bench {

/// Gives run_ms, the best of the runs that fit in `seconds`, if the results are right. The session has
/// `double run(bool afresh)`, which gives the time, and `find_error()`.
Measurement time_runs(auto& session, double seconds) {
  constexpr int kFewestRuns = 3;
  double best_ms = session.run(true);
  if (auto error = session.find_error()) return {"wrong result", *error};

  const Stopwatch stopwatch;
  for (int runs = 0; runs < kFewestRuns || stopwatch.milliseconds() < 1000 * seconds; ++runs)
    best_ms = std::min(best_ms, session.run(false));

  // A platform may have moved to better code by now, and that must be right too.
  session.run(true);
  if (auto error = session.find_error()) return {"wrong result", *error};
  return {.figures = {{"run_ms", best_ms}}};
}

}  // namespace lockstep::bench
