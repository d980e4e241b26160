#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <utility>

#include "isa/analysis/instructions.hpp"
#include "isa/builder.hpp"

// The tools that passes are made of.

namespace lockstep::isa {

/// Keeps just the listed blocks, in that order. Phis forget the others.
void reorder_blocks(Function& function, std::span<const BlockId> order);

/// Drops the blocks that cannot be reached, and what phis say about edges that are gone.
void remove_unreachable_blocks(Function& function);

/// A table of values that stand for others.
class Replacements {
 public:
  void set(Value old_value, Value new_value);
  Value operator()(Value value);
  void apply(Instruction& instruction);
  void apply(Function& function);

 private:
  std::vector<Value> table_;
};

/// Visits each instruction in order, with its operands already replaced, ready to emit in its place.
class Rewriter : public Builder {
 public:
  using Builder::Builder;

  /// `rule` returns the value itself to keep it, another to stand for it, or kNone to drop it.
  void run(const std::function<Value(Value, Instruction&)>& rule);
  /// A block that will stand after the one being visited and the others made for it. The rest of the
  /// visited block goes wherever `block` is left.
  BlockId new_block();
  /// Emits `body` under `condition`, and goes on in the block where the two ways meet.
  void when(Value condition, const std::function<void()>& body);
  /// The same, giving the values that `body` makes where it ran, and `otherwise` where it did not.
  std::vector<Value> when(Value condition, const std::function<std::vector<Value>()>& body,
                          std::span<const Value> otherwise);

  BlockId visiting = 0;  ///< As numbered before the run.
  Replacements replacements;

 private:
  std::vector<BlockId> order_;
};

/// Copies instructions into a function, from another or from itself.
class Cloner {
 public:
  Cloner(Function& target, const Function& source) : target_(target), source_(source) {}

  /// Fills each copy in `pairs` (original, copy). Edges to other blocks and, within one function, uses of
  /// other values stay as they are, unless they are mapped.
  void clone(std::span<const std::pair<BlockId, BlockId>> pairs);
  /// Appends each block of the source to the target's of the same number, which is made if need be.
  void clone_body();
  Value operator()(Value original);

  std::unordered_map<Value, Value> values;

 private:
  Function& target_;
  const Function& source_;
};

}  // namespace lockstep::isa
