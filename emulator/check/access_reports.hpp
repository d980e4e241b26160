#pragma once

#include "emulator/check/regions.hpp"

// The words for accesses that are at fault.

namespace lockstep::check {

/// These two report whichever of the lanes are at fault, if any. The second is for memory that is read-only,
/// write-only or mapped.
void report_misaligned(Context& context, const Accesses& accesses, const Region& region);
void report_forbidden(Context& context, const Accesses& accesses, const Region& region);

void report_race(Context& context, const RecordLayout& layout, const Order& order, const Race& race,
                 const Region& region);

}  // namespace lockstep::check
