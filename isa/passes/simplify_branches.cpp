#include <algorithm>

#include "isa/analysis/control_flow.hpp"
#include "isa/passes/edit.hpp"
#include "isa/passes/passes.hpp"

// Only neighbours in the block order are merged. Neighbours joined by a forward edge that is the second's
// only way in are in the same loops, so no instruction changes the company it runs in.

namespace lockstep::isa {
namespace {

// The work that all lanes may do in place of a branch, in plain instructions.
constexpr unsigned kMostSpeculated = 16;
constexpr unsigned kCostOfCostly = 10;

class BranchSimplifier {
 public:
  explicit BranchSimplifier(Function& function)
      : function_(function),
        flow_(function),
        from_(flow_.predecessors),
        next_(function.blocks.size(), kNone) {}

  bool simplify() {
    bool changed = false;
    // Backwards, so that inner statements are flat by the time their outer ones are judged.
    BlockId following = kNone;
    for (BlockId block = function_.blocks.size(); block-- > 0;) {
      next_[block] = following;
      while (merge_with_next(block) || speculate_next(block)) changed = true;
      if (skip_if_empty(block)) {
        changed = true;
        following = next_[block];
      } else {
        following = block;
      }
    }
    if (!changed) return false;
    std::vector<BlockId> order;
    for (BlockId block = 0; block != kNone; block = next_[block]) order.push_back(block);
    reorder_blocks(function_, order);
    replacements_.apply(function_);
    return true;
  }

 private:
  const std::vector<BlockId>& targets(BlockId block) const { return function_.terminator(block).blocks; }

  bool is_reached_only_from(BlockId block, BlockId from) const {
    return block != kNone && from_[block].size() == 1 && from_[block][0] == from;
  }

  void rename_source(BlockId target, BlockId old_source, BlockId new_source) {
    std::ranges::replace(from_[target], old_source, new_source);
    for (const Value phi : phis_of(function_, target)) {
      std::ranges::replace(function_[phi].blocks, old_source, new_source);
    }
  }

  /// Moves all but the terminator of the next block to the end of `block`, and gives that terminator.
  Value absorb_next(BlockId block) {
    const BlockId next = next_[block];
    Block code = std::move(function_.blocks[next]);
    const Value terminator = code.back();
    code.pop_back();
    for (const Value value : code) {
      if (function_[value].op == Op::Phi) {
        replacements_.set(value, incoming(function_[value], block));
      } else {
        function_.blocks[block].push_back(value);
      }
    }
    next_[block] = next_[next];
    return terminator;
  }

  bool merge_with_next(BlockId block) {
    const BlockId next = next_[block];
    if (targets(block).size() != 1 || !is_reached_only_from(next, block)) return false;
    function_.blocks[block].pop_back();
    const Value terminator = absorb_next(block);
    function_.blocks[block].push_back(terminator);
    for (const BlockId target : targets(block)) rename_source(target, next, block);
    return true;
  }

  bool can_speculate(BlockId block, BlockId from) const {
    if (!is_reached_only_from(block, from)) return false;
    unsigned cost = 0;
    for (const Value value : std::span(function_.blocks[block]).first(function_.blocks[block].size() - 1)) {
      const Op op = function_[value].op;
      cost += has_trait(op, Costly) ? kCostOfCostly : 1;
      if (!has_trait(op, Pure) || cost > kMostSpeculated) return false;
    }
    return std::ranges::all_of(targets(block), [&](BlockId target) { return target > block; });
  }

  /// Two edges into `join` become one from the builder's block; `condition` tells the first from the second.
  void merge_edges(Builder& b, BlockId join, Value condition, BlockId first, BlockId second) {
    for (const Value value : phis_of(function_, join)) {
      Instruction& phi = function_[value];
      const Value chosen = b.select(condition, incoming(phi, first), incoming(phi, second));
      const auto index = std::ranges::find(phi.blocks, second) - phi.blocks.begin();
      phi.blocks.erase(phi.blocks.begin() + index);
      phi.operands.erase(phi.operands.begin() + index);
      phi.operands[std::ranges::find(phi.blocks, first) - phi.blocks.begin()] = chosen;
    }
    std::erase(from_[join], second);
    rename_source(join, first, b.block);
  }

  /// Runs the next block in all lanes. That removes the branch of an `if` or of an `if` with an `else`, and
  /// makes one branch of the two in `a && b`.
  bool speculate_next(BlockId block) {
    const Instruction branch = function_.terminator(block);
    const BlockId side = next_[block];
    if (branch.op != Op::Branch || !can_speculate(side, block)) return false;
    const bool side_is_true = branch.blocks[0] == side;
    const BlockId other = branch.blocks[side_is_true ? 1 : 0];
    const Instruction leave = function_.terminator(side);
    const bool rejoins = std::ranges::count(leave.blocks, other) != 0;
    const bool is_diamond = leave.op == Op::Jump && other == next_[side] && can_speculate(other, block) &&
                            targets(other) == leave.blocks;
    if (!rejoins && !is_diamond) return false;

    function_.blocks[block].pop_back();
    absorb_next(block);
    Builder b(function_, block);
    b.location = branch.location;
    const Value enters_side = side_is_true ? branch.operands[0] : b.logical_not(branch.operands[0]);
    if (is_diamond) {
      absorb_next(block);
      merge_edges(b, leave.blocks[0], enters_side, side, other);
      b.jump(leave.blocks[0]);
      return true;
    }
    merge_edges(b, other, enters_side, side, block);
    if (leave.op == Op::Jump) {
      b.jump(other);
      return true;
    }
    const bool onward_is_true = leave.blocks[1] == other;
    const BlockId onward = leave.blocks[onward_is_true ? 0 : 1];
    const Value goes_on = onward_is_true ? leave.operands[0] : b.logical_not(leave.operands[0]);
    rename_source(onward, side, block);
    b.branch(b.binary(Op::And, enters_side, goes_on), onward, other);
    return true;
  }

  bool skip_if_empty(BlockId block) {
    if (block == 0 || function_.blocks[block].size() != 1 || targets(block).size() != 1) return false;
    const BlockId target = targets(block)[0];
    // A loop keeps its header, its latch and the block before it, which is where invariants go.
    if (flow_.is_header(block) || flow_.is_header(target)) return false;
    for (const BlockId from : from_[block]) {
      if (std::ranges::count(targets(from), target) != 0) return false;
    }
    for (const Value value : phis_of(function_, target)) {
      Instruction& phi = function_[value];
      phi.operands.resize(phi.operands.size() + from_[block].size(), incoming(phi, block));
      phi.blocks.insert(phi.blocks.end(), from_[block].begin(), from_[block].end());
    }
    std::erase(from_[target], block);
    for (const BlockId from : from_[block]) {
      std::ranges::replace(function_.terminator(from).blocks, block, target);
      from_[target].push_back(from);
    }
    return true;
  }

  Function& function_;
  ControlFlow flow_;
  std::vector<std::vector<BlockId>> from_;
  std::vector<BlockId> next_;  // In order, among the blocks that remain.
  Replacements replacements_;
};

}  // namespace

bool simplify_branches(Function& function) { return BranchSimplifier(function).simplify(); }

}  // namespace lockstep::isa
