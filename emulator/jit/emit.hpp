#pragma once

#include "emulator/engine/engine.hpp"
#include "emulator/jit/wave.hpp"

// From lowered ISA to LLVM IR.

namespace lockstep::jit {

void emit_module(const engine::Program& program, const Target& target, llvm::Module& module,
                 std::vector<Site>& sites);

/// A vector of `lanes` elements, or a scalar if that is 0.
llvm::Type* llvm_type(llvm::LLVMContext& context, isa::Type type, unsigned lanes);

/// The operands are all scalars or all vectors, save that a select's condition may be a scalar.
llvm::Value* emit_arithmetic(Wave& wave, const isa::Instruction& instruction, const Values& operands);

/// Any of the four integer divisions and remainders.
llvm::Value* emit_division(Wave& wave, isa::Op op, llvm::Value* a, llvm::Value* b);

/// For each index, that element of the table, whose length is a power of two at which the indices wrap.
llvm::Value* emit_lookup(Wave& wave, llvm::Value* table, llvm::Value* indices);

void emit_observation(Wave& wave, isa::Value value);

}  // namespace lockstep::jit
