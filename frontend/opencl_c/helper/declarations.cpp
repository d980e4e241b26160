#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "frontend/opencl_c/helper/rewrites.hpp"

namespace lockstep::frontend {

void mark_declarations(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!instruction.hasMetadata(llvm::LLVMContext::MD_annotation)) continue;
    llvm::Value* target = nullptr;
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) target = store->getPointerOperand();
    if (auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) target = fill->getRawDest();
    if (target == nullptr) continue;
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(target->stripPointerCasts())) {
      llvm::IRBuilder<> builder(&instruction);
      // Only the marker has the line, so that a debugger finds no code there.
      builder.SetCurrentDebugLocation({});
      builder.CreateLifetimeStart(variable)->setDebugLoc(instruction.getDebugLoc());
    }
    instruction.eraseFromParent();
    if (auto* cast = llvm::dyn_cast<llvm::BitCastInst>(target); cast != nullptr && cast->use_empty())
      cast->eraseFromParent();
  }
}

}  // namespace lockstep::frontend
