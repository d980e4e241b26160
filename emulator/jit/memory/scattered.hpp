#pragma once

#include "emulator/jit/memory/records.hpp"

// Moves a wave's data where each lane has an address of its own, which is known to be good.

namespace lockstep::jit {

/// Each lane's record is at `base` plus its index times `scale`. Without a base, the indices are addresses.
struct Scattered {
  llvm::Value* base;
  llvm::Value* indices;
  int64_t scale;
  bool is_near = false;  ///< The indices are 32-bit, and far from wrapping.
};

/// Of one index, or of a vector of them.
llvm::Value* address_of(Wave& wave, const Scattered& where, llvm::Value* index);

Values transfer_scattered(Wave& wave, const Record& record, Scattered where);

/// Carries out a modify or a swap for each active lane in turn, and gives the old values.
llvm::Value* transfer_atomically(Wave& wave, const isa::Instruction& access, const Values& operands,
                                 Scattered where);

}  // namespace lockstep::jit
