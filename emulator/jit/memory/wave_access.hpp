#pragma once

#include "emulator/jit/memory/addresses.hpp"
#include "emulator/jit/memory/scattered.hpp"
#include "emulator/jit/memory/streams.hpp"

namespace lockstep::jit {

/// A group of accesses that is being emitted: what all the ways of doing it need to know.
struct WaveAccess {
  /// Emits the bounds, and the data that is written.
  WaveAccess(Wave& wave, const AccessGroup& group, const Streams& streams, bool has_tight_bounds);

  bool modifies() const { return first.op == isa::Op::Modify || first.op == isa::Op::Swap; }
  /// Whether `bytes` bytes from each offset are in bounds.
  llvm::Value* fits(llvm::Value* offset, int64_t bytes) const;
  /// Does it for each lane's own address, which has been checked.
  Values scattered(const Scattered& where) const;

  Wave& wave;
  const AccessGroup& group;
  const isa::Instruction& first;
  bool may_overread;  ///< What no active lane asks for, if it is in bounds.
  bool is_proved = true;
  int64_t least_delta = 0;
  int64_t most_delta = 0;
  /// Of the lowest byte, from where the index plus the least delta points.
  int64_t displacement = 0;
  Record record;
  llvm::Value* base = nullptr;  ///< Scalars if the group has one bound, and otherwise vectors.
  llvm::Value* size = nullptr;
};

/// As WaveAccess::scattered(), for 32-bit indices, but first tries the ways that need no gather.
Values transfer_by_index(const WaveAccess& access, const Scattered& where);

}  // namespace lockstep::jit
