#pragma once

#include "emulator/device/dispatch/grid_run.hpp"
#include "emulator/device/dispatch/variants.hpp"

namespace lockstep::device {

/// Whether to compile without trying the interpreter. A work-group cannot change engines once it has begun,
/// so one is interpreted only if its loops are known to be short.
bool looks_long(const GridRun& run, Seconds longest_interpreted);

}  // namespace lockstep::device
