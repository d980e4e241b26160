#pragma once

#include "emulator/jit/memory/records.hpp"

// Moves a wave's data with whole vectors, where its addresses rise evenly and are known to be good.

namespace lockstep::jit {

/// The lanes form equal runs, whose records start at `starts` and lie `stride` bytes apart: a small multiple
/// of the element. Unless `heeds_mask`, a read touches the records of inactive lanes too. Gives a vector for
/// each field that is read.
Values transfer_runs(Wave& wave, const Record& record, const Values& starts, int64_t stride, bool heeds_mask);

/// Whether transfer_runs() is the better choice.
bool suits_runs(const Wave& wave, const Record& record, Runs runs);

}  // namespace lockstep::jit
