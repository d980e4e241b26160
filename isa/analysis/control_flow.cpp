#include "isa/analysis/control_flow.hpp"

#include <utility>

namespace lockstep::isa {

ControlFlow::ControlFlow(const Function& function) {
  const size_t count = function.blocks.size();
  predecessors.resize(count);
  dominator = latch = loop = outer_ = std::vector<BlockId>(count, kNone);
  for (BlockId block = 0; block < count; ++block) {
    // Forward edges alone decide dominance. Taken from the last, they walk up a long chain only once.
    BlockId& common = dominator[block];
    for (auto from = predecessors[block].rbegin(); from != predecessors[block].rend(); ++from) {
      if (common == kNone) common = *from;
      for (BlockId other = *from; other != common && other != kNone;) {
        BlockId& deeper = other > common ? other : common;
        deeper = dominator[deeper];
      }
    }
    for (const BlockId target : function.terminator(block).blocks) {
      predecessors[target].push_back(block);
      if (target <= block) latch[target] = block;
    }
  }

  BlockId current = kNone;
  for (BlockId block = 0; block < count; ++block) {
    while (current != kNone && latch[current] < block) current = outer_[current];
    if (is_header(block)) outer_[block] = std::exchange(current, block);
    loop[block] = current;
  }

  std::vector<uint32_t> subtree(count, 1);
  for (BlockId block = count; block-- > 1;) {
    if (dominator[block] != kNone) subtree[dominator[block]] += subtree[block];
  }
  enter_.assign(count, 0);
  leave_.assign(count, 0);
  for (BlockId block = 0; block < count; ++block) {
    // leave_ grows as the children take their intervals.
    if (dominator[block] != kNone) {
      enter_[block] = leave_[dominator[block]];
      leave_[dominator[block]] += subtree[block];
    }
    leave_[block] = enter_[block] + 1;
  }
}

std::vector<BlockId> defining_blocks(const Function& function) {
  std::vector<BlockId> blocks(function.values.size(), kNone);
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    for (const Value value : function.blocks[block]) blocks[value] = block;
  }
  return blocks;
}

}  // namespace lockstep::isa
