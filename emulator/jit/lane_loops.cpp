#include "emulator/jit/lane_loops.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace lockstep::jit {

void for_each_lane(Wave& wave, bool heeds_mask, const std::function<void(llvm::Value*)>& body) {
  wave.remark(Remark::PerLane);
  llvm::IRBuilder<>& ir = wave.ir;
  const bool is_counted = !heeds_mask || wave.all_active();
  llvm::Value* all = wave.bits(wave.mask);
  if (wave.width < 64) all = ir.CreateZExt(all, ir.getInt64Ty());
  llvm::BasicBlock* before = ir.GetInsertBlock();
  llvm::BasicBlock* loop = wave.new_block();
  llvm::BasicBlock* after = wave.new_block();
  ir.CreateBr(loop);
  ir.SetInsertPoint(loop);
  llvm::PHINode* state = ir.CreatePHI(is_counted ? ir.getInt64Ty() : all->getType(), 2);
  llvm::Value* next = nullptr;
  llvm::Value* is_done = nullptr;
  if (is_counted) {
    const unsigned per_trip = std::min(wave.width, heeds_mask ? 4U : 2U);
    for (unsigned lane = 0; lane < per_trip; ++lane) body(ir.CreateAdd(state, ir.getInt64(lane)));
    next = ir.CreateAdd(state, ir.getInt64(per_trip));
    is_done = ir.CreateICmpEQ(next, ir.getInt64(wave.width));
  } else {
    body(ir.CreateTrunc(ir.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, state, ir.getTrue()),
                        ir.getInt64Ty()));
    next = ir.CreateAnd(state, ir.CreateSub(state, llvm::ConstantInt::get(all->getType(), 1)));
    is_done = ir.CreateIsNull(next);
  }
  state->addIncoming(is_counted ? ir.getInt64(0) : all, before);
  state->addIncoming(next, ir.GetInsertBlock());
  ir.CreateCondBr(is_done, after, loop);
  ir.SetInsertPoint(after);
}

void for_each_piece(Wave& wave, unsigned count, const std::function<void(llvm::Value*, llvm::Value*)>& body) {
  llvm::IRBuilder<>& ir = wave.ir;
  llvm::Value* all = wave.bits(wave.mask);
  llvm::BasicBlock* before = ir.GetInsertBlock();
  llvm::BasicBlock* loop = wave.new_block();
  llvm::BasicBlock* after = wave.new_block();
  ir.CreateBr(loop);
  ir.SetInsertPoint(loop);
  llvm::PHINode* first = ir.CreatePHI(ir.getInt64Ty(), 2);
  llvm::Value* bits =
      wave.all_active() ? all : ir.CreateLShr(all, ir.CreateZExtOrTrunc(first, all->getType()));
  body(first,
       ir.CreateBitCast(ir.CreateTrunc(bits, ir.getIntNTy(count)), wave.vector_type(ir.getInt1Ty(), count)));
  llvm::Value* next = ir.CreateAdd(first, ir.getInt64(count));
  first->addIncoming(ir.getInt64(0), before);
  first->addIncoming(next, ir.GetInsertBlock());
  ir.CreateCondBr(ir.CreateICmpEQ(next, ir.getInt64(wave.width)), after, loop);
  ir.SetInsertPoint(after);
}

llvm::Value* map_lanes(Wave& wave, const Values& operands, bool heeds_mask,
                       const std::function<llvm::Value*(const Values&)>& body) {
  // What is the same in all lanes stays a scalar, and a constant stays in sight.
  Values own;
  std::vector<std::optional<LaneArray>> arrays(operands.size());
  for (size_t index = 0; index < operands.size(); ++index) {
    if (own.emplace_back(llvm::getSplatValue(operands[index])) == nullptr)
      arrays[index].emplace(wave, operands[index]);
  }
  LaneArray results = arrays.back() ? *arrays.back() : LaneArray(wave, operands.back());
  for_each_lane(wave, heeds_mask, [&](llvm::Value* lane) {
    for (size_t index = 0; index < operands.size(); ++index) {
      if (arrays[index]) own[index] = arrays[index]->get(lane);
    }
    results.set(lane, body(own));
  });
  return results.all();
}

}  // namespace lockstep::jit
