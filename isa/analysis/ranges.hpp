#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "isa/analysis/control_flow.hpp"
#include "isa/analysis/interval.hpp"

namespace lockstep::isa {

/// What is known of an instruction that depends on the launch, such as an input.
using LeafRange = std::function<std::optional<Interval>(const Instruction&)>;

/// Bounds on the integer values of a function. They hold in active lanes only.
class Ranges {
 public:
  Ranges(const Function& function, LeafRange leaf_range);

  /// Takes account of the branches that lead to `block`. Quickest if asked block by block.
  Interval at(Value value, BlockId block);

 private:
  /// Wherever `block` dominates, the value stands in this relation to `other`.
  struct Fact {
    enum Relation : uint8_t { Below, Above, Equal, Unequal };
    BlockId block;
    Relation relation;
    bool is_signed;
    bool is_strict;
    Value other;
  };

  void note_condition(Value condition, bool is_true, BlockId block, unsigned depth);
  bool sweep(bool may_widen);
  void update_phi(Value value, BlockId block, bool may_widen);
  bool go_round(BlockId header, BlockId latch);
  void move_to(BlockId block);
  Interval in_context(Value value, unsigned depth);
  Interval compute(Value value, unsigned depth);
  Interval on_steps(Value value, Interval range) const;
  Interval apply(const Fact& fact, Interval range, unsigned depth);
  bool is_known_above(Value value, Value other) const;

  const Function& function_;
  ControlFlow flow_;
  LeafRange leaf_range_;
  std::vector<Interval> everywhere_;  // By value: its range wherever it is used.
  std::vector<bool> is_visited_;
  std::unordered_map<Value, Interval> from_latch_;  // By header phi.
  std::unordered_map<Value, std::vector<Fact>> facts_;
  BlockId context_ = kNone;  // The block for which in_context_ holds tighter ranges.
  std::unordered_map<Value, Interval> in_context_;
};

}  // namespace lockstep::isa
