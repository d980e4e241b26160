#pragma once

#include "emulator/jit/memory/addresses.hpp"
#include "emulator/jit/memory/streams.hpp"
#include "emulator/jit/wave.hpp"

namespace lockstep::jit {

/// Each access is a fast path behind one test for the whole wave, and a call for when the test fails.
class MemoryEmitter {
 public:
  MemoryEmitter(Wave& wave, const Streams& streams, bool has_tight_bounds)
      : wave_(wave),
        streams_(streams),
        has_tight_bounds_(has_tight_bounds),
        analysis_(wave.function, wave.shapes) {}

  void begin_block(isa::BlockId block) { groups_ = analysis_.group_accesses(block); }
  void emit(isa::Value access);

 private:
  Wave& wave_;
  const Streams& streams_;
  bool has_tight_bounds_;
  AddressAnalysis analysis_;
  std::map<isa::Value, AccessGroup> groups_;
};

}  // namespace lockstep::jit
