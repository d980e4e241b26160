#pragma once

#include "emulator/check/instrument/probes.hpp"

// Which bits of each value are undefined, and why, computed beside the program by ordinary arithmetic. The
// rules follow MemorySanitizer (Stepanov and Serebryany, 2015).

namespace lockstep::check {

struct Shadow {
  /// An integer of the value's size with a bit for each of its own, or a bool for them all. kNone if the
  /// value is always defined.
  Value mask = kNone;
  Value origin = kNone;  ///< An i32, which means something only if the mask is not zero.

  bool is_defined() const { return mask == kNone; }
};

class Shadows {
 public:
  /// `is_source` says which instructions can be undefined even though their operands are not.
  Shadows(Prober& b, bool checks_shuffles, const std::function<bool(const Instruction&)>& is_source);

  /// For a value that has been visited.
  Shadow of(Value value) const { return value < shadows_.size() ? shadows_[value] : Shadow{}; }
  void set(Value value, Shadow shadow) { shadows_[value] = shadow; }

  /// Emits the shadow of any instruction but a memory access.
  void visit(Value value, const Instruction& instruction);
  /// Completes the phis, once all blocks have been visited.
  void finish();

  /// A bool: whether any bit is undefined.
  Value any(Shadow shadow);
  /// The mask, as an integer of the size of `type`.
  Value bits(Shadow shadow, Type type);
  /// Wholly undefined if any bit of either is.
  Shadow either(Shadow a, Shadow b);

 private:
  void find_doubtful(const std::function<bool(const Instruction&)>& is_source);
  void send_to_phis(BlockId target);
  Value origin_of(Shadow a, Shadow b);
  Shadow compute(const Instruction& instruction);
  Shadow logical(const Instruction& instruction);
  Shadow exclusive(const Instruction& instruction);
  Shadow carried(const Instruction& instruction);
  Shadow equality(const Instruction& instruction);
  Shadow selection(const Instruction& instruction);
  Shadow shuffled(const Instruction& instruction);
  Value gather_origins(Shadow shadow, isa::Collective how);

  Prober& b_;
  bool checks_shuffles_;
  std::vector<bool> is_doubtful_;
  std::vector<Shadow> shadows_;
  std::vector<std::vector<Value>> phis_;  // The doubtful ones, by block.
};

}  // namespace lockstep::check
