#pragma once

#include <map>

#include "isa/module.hpp"

namespace lockstep::isa {

/// For a loop's header, the last block of the loop's source text, both as numbered before ordering.
using LoopExtents = std::map<BlockId, BlockId>;

/// Makes any function that has no phis ordered (see Function), and drops its unreachable blocks.
///
/// The given order is kept where edges allow. A loop holds its cycle, and also the blocks that can be reached
/// only through it and that stand between its header and its last block: the one in `extents`, or else the
/// last on the cycle. A cycle with several entries gets a header that dispatches to them.
/// Throws an InputError if loops nest deeper than kMaxLoopDepth.
void order_blocks(Function& function, const LoopExtents& extents = {});

}  // namespace lockstep::isa
