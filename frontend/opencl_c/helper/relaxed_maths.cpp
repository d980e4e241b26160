#include <llvm/IR/InstIterator.h>

#include "frontend/opencl_c/helper/ir.hpp"
#include "frontend/opencl_c/helper/rewrites.hpp"

namespace lockstep::frontend {
namespace {

/// Null if there is none.
llvm::Value* relaxed_form(llvm::Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  llvm::Type* type = instruction.getType();
  // A divisor that many work-items share is then inverted only once.
  if (instruction.getOpcode() == llvm::Instruction::FDiv) {
    llvm::Value* inverse = builder.CreateFDiv(llvm::ConstantFP::get(type, 1), instruction.getOperand(1));
    return builder.CreateFMul(instruction.getOperand(0), inverse);
  }
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr) return nullptr;
  llvm::StringRef name = call->getCalledOperand()->getName();
  if (!name.consume_front("_Z3") || !(name.startswith("sin") || name.startswith("cos"))) return nullptr;
  return call_import(builder, "_Z10native_" + name.str(), type, call->getArgOperand(0));
}

}  // namespace

void relax_maths(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (!instruction.getType()->getScalarType()->isFloatTy()) continue;
      if (llvm::Value* relaxed = relaxed_form(instruction)) {
        instruction.replaceAllUsesWith(relaxed);
        instruction.eraseFromParent();
      }
    }
  }
}

}  // namespace lockstep::frontend
