#pragma once

#include <llvm/IR/Function.h>

#include <span>

#include "isa/analysis/control_flow.hpp"

// Several of LLVM's passes take time that grows with the square of a function's length. So a long function is
// emitted whole, and then cut into functions of bounded length.

namespace lockstep::jit {

/// Consecutive blocks that are entered only at the first, and hold whole loops.
struct Segment {
  isa::BlockId first;
  isa::BlockId end;
};

/// In rising order. There are none in a function of ordinary length.
std::vector<Segment> find_segments(const isa::Function& function, const isa::ControlFlow& flow);

using BlockRange = llvm::iterator_range<llvm::Function::iterator>;

/// Makes a function of each range. It takes along the stack slots that nothing else uses.
void outline(llvm::Function& function, std::span<const BlockRange> ranges);

}  // namespace lockstep::jit
