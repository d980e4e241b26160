#pragma once

#include "emulator/jit/emit_function.hpp"
#include "emulator/jit/memory/emit_memory.hpp"

namespace lockstep::jit {

/// Emits the instructions of a block, under Wave::mask. Those that depend on control flow are not its job:
/// phis, captures and terminators.
class InstructionEmitter {
 public:
  InstructionEmitter(Wave& wave, const ModuleFacts& module)
      : wave_(wave),
        ir_(wave.ir),
        function_(wave.function),
        functions_(module.functions),
        memory_(wave, module.streams, module.has_tight_bounds) {}

  void begin_block(isa::BlockId block) { memory_.begin_block(block); }
  void emit(isa::Value value);

 private:
  llvm::Value* compute(isa::Value value);
  llvm::Value* compute_arithmetic(isa::Value value);
  void emit_call(isa::Value value);
  llvm::Value* emit_host(isa::Value value);

  Wave& wave_;
  llvm::IRBuilder<>& ir_;
  const isa::Function& function_;
  std::span<llvm::Function* const> functions_;
  MemoryEmitter memory_;
  llvm::DenseMap<isa::Value, llvm::Value*> calls_;
};

}  // namespace lockstep::jit
