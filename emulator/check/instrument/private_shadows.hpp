#pragma once

#include "emulator/check/instrument/pointers.hpp"
#include "emulator/check/instrument/shadows.hpp"

namespace lockstep::check {

/// Gives each private variable whose pointers can all be followed a twin that holds its masks. The optimiser
/// treats the twin as it does the variable, so that both may still end up in registers.
class PrivateShadows {
 public:
  PrivateShadows(Prober& b, const Pointers& pointers, Shadows& shadows)
      : b_(b), pointers_(pointers), shadows_(shadows) {}

  bool covers(Value pointer) const;

  /// If the instruction makes a pointer to such a variable, makes the same one to its twin.
  void visit(Value value, const Instruction& instruction);
  /// Completes the phis, once all blocks have been visited.
  void finish();

  Shadow load(Value pointer, Type type);
  void store(Value pointer, Type type, Shadow shadow);
  void forget(Value variable, uint32_t site);

 private:
  Value twin_of(Value pointer);

  Prober& b_;
  const Pointers& pointers_;
  Shadows& shadows_;
  std::unordered_map<Value, Value> twins_;
  /// By variable, another that holds the origin of the undefined value that it was last given.
  std::unordered_map<Value, Value> origins_;
  std::vector<Value> phis_;
};

}  // namespace lockstep::check
