#include <llvm/Analysis/VectorUtils.h>

#include "emulator/jit/emit.hpp"
#include "emulator/jit/lane_loops.hpp"
#include "emulator/jit/memory/scattered.hpp"

namespace lockstep::jit {
namespace {

llvm::AtomicRMWInst::BinOp atomic_form(isa::Op combine) {
  using Form = llvm::AtomicRMWInst;
  switch (combine) {
    case isa::Op::Select: return Form::Xchg;
    case isa::Op::Add: return Form::Add;
    case isa::Op::Sub: return Form::Sub;
    case isa::Op::And: return Form::And;
    case isa::Op::Or: return Form::Or;
    case isa::Op::Xor: return Form::Xor;
    default: return Form::BAD_BINOP;
  }
}

llvm::Value* modify_lane(Wave& wave, const isa::Instruction& access, llvm::Value* address,
                         const Values& operands) {
  llvm::IRBuilder<>& ir = wave.ir;
  llvm::Type* type = wave.scalar_type(access.type);
  const isa::Op combine = access.as<isa::Access>().combine;
  const auto updated = [&](llvm::Value* old) -> llvm::Value* {
    if (access.op == isa::Op::Swap)
      return ir.CreateSelect(ir.CreateICmpEQ(old, operands[0]), operands[1], old);
    return combine == isa::Op::Select ? operands[0]
                                      : emit_arithmetic(wave, {combine, access.type}, {old, operands[0]});
  };
  if (!engine::is_atomic(access)) {
    llvm::Value* old = ir.CreateAlignedLoad(type, address, kUnaligned);
    ir.CreateAlignedStore(updated(old), address, kUnaligned);
    return old;
  }
  constexpr auto kOrder = llvm::AtomicOrdering::SequentiallyConsistent;
  const llvm::Align alignment(isa::byte_size(access.type));
  const auto swap = [&](llvm::Value* expected, llvm::Value* desired) {
    return ir.CreateAtomicCmpXchg(address, expected, desired, alignment, kOrder, kOrder);
  };

  if (const auto form = atomic_form(combine);
      access.op == isa::Op::Modify && form != llvm::AtomicRMWInst::BAD_BINOP) {
    return ir.CreateAtomicRMW(form, address, operands[0], alignment, kOrder);
  }
  // A swap that fails, or a minimum that changes nothing, need not take the cache line from the other
  // workers.
  llvm::Type* word = ir.getIntNTy(isa::bit_width(access.type));
  llvm::BasicBlock* retry = wave.new_block();
  llvm::BasicBlock* attempt = wave.new_block();
  llvm::BasicBlock* after = wave.new_block();
  ir.CreateBr(retry);
  ir.SetInsertPoint(retry);
  llvm::LoadInst* old_bits = ir.CreateAlignedLoad(word, address, alignment);
  old_bits->setAtomic(kOrder);
  llvm::Value* old = ir.CreateBitCast(old_bits, type);
  llvm::Value* new_bits = ir.CreateBitCast(updated(old), word);
  ir.CreateCondBr(ir.CreateICmpEQ(new_bits, old_bits), after, attempt);
  ir.SetInsertPoint(attempt);
  ir.CreateCondBr(ir.CreateExtractValue(swap(old_bits, new_bits), 1), after, retry);
  ir.SetInsertPoint(after);
  return old;
}

/// When all lanes swap at one address, as in a loop that adds a float, most of them fail. This goes straight
/// from each lane that expects what is there to the next.
llvm::Value* swap_at_one_address(Wave& wave, llvm::Value* address, llvm::Value* expected,
                                 llvm::Value* desired) {
  constexpr auto kOrder = llvm::AtomicOrdering::SequentiallyConsistent;
  llvm::IRBuilder<>& ir = wave.ir;
  llvm::Type* type = desired->getType()->getScalarType();
  const llvm::Align alignment(type->getScalarSizeInBits() / 8);
  llvm::AllocaInst* results = wave.stack_slot(desired->getType());
  llvm::AllocaInst* waiting = wave.stack_slot(wave.mask->getType());
  ir.CreateStore(desired, results);
  ir.CreateStore(wave.mask, waiting);
  LaneArray desires(wave, desired);
  llvm::BasicBlock* look = wave.new_block();
  llvm::BasicBlock* attempt = wave.new_block();
  llvm::BasicBlock* after = wave.new_block();
  ir.CreateBr(look);

  ir.SetInsertPoint(look);
  llvm::LoadInst* seen = ir.CreateAlignedLoad(type, address, alignment);
  seen->setAtomic(kOrder);
  llvm::Value* lanes = ir.CreateLoad(wave.mask->getType(), waiting);
  llvm::Value* result = ir.CreateSelect(lanes, wave.splat(seen), ir.CreateLoad(desired->getType(), results));
  ir.CreateStore(result, results);
  llvm::Value* matches = wave.bits(ir.CreateAnd(lanes, ir.CreateICmpEQ(expected, wave.splat(seen))));
  ir.CreateCondBr(ir.CreateIsNull(matches), after, attempt);

  ir.SetInsertPoint(attempt);
  llvm::Value* first = ir.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, matches, ir.getTrue());
  llvm::Value* swap = ir.CreateAtomicCmpXchg(
      address, seen, desires.get(ir.CreateZExtOrTrunc(first, ir.getInt64Ty())), alignment, kOrder, kOrder);
  llvm::Value* later = ir.CreateBitCast(ir.CreateXor(matches, ir.CreateNeg(matches)), lanes->getType());
  ir.CreateStore(ir.CreateSelect(ir.CreateExtractValue(swap, 1), ir.CreateAnd(lanes, later), lanes), waiting);
  ir.CreateBr(look);

  ir.SetInsertPoint(after);
  return result;
}

}  // namespace

llvm::Value* transfer_atomically(Wave& wave, const isa::Instruction& access, const Values& operands,
                                 Scattered where) {
  if (llvm::Value* index = llvm::getSplatValue(where.indices);
      index != nullptr && access.op == isa::Op::Swap && engine::is_atomic(access) && wave.width > 1)
    return swap_at_one_address(wave, address_of(wave, where, index), operands[0], operands[1]);
  Values all = {where.indices};
  all.append(operands);
  return map_lanes(wave, all, true, [&](const Values& own) {
    return modify_lane(wave, access, address_of(wave, where, own[0]), {own.begin() + 1, own.end()});
  });
}

}  // namespace lockstep::jit
