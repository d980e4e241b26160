#include <cmath>

#include "emulator/jit/emit.hpp"
#include "isa/error.hpp"

namespace lockstep::jit {
namespace {

using isa::Op;
using Builder = llvm::IRBuilder<>;

/// LLVM's own saturating conversions are done one lane at a time.
llvm::Value* to_integer(Builder& ir, llvm::Value* x, llvm::Type* type, bool is_signed) {
  const unsigned bits = type->getScalarSizeInBits();
  const double end = std::ldexp(1.0, is_signed ? bits - 1 : bits);
  llvm::Constant* lowest = llvm::ConstantFP::get(x->getType(), is_signed ? -end : 0);
  llvm::Value* raised = ir.CreateSelect(ir.CreateFCmpOGT(x, lowest), x, lowest);
  llvm::Value* converted = is_signed ? ir.CreateFPToSI(raised, type) : ir.CreateFPToUI(raised, type);
  const llvm::APInt highest =
      is_signed ? llvm::APInt::getSignedMaxValue(bits) : llvm::APInt::getMaxValue(bits);
  llvm::Value* capped = ir.CreateSelect(ir.CreateFCmpOGE(x, llvm::ConstantFP::get(x->getType(), end)),
                                        llvm::ConstantInt::get(type, highest), converted);
  return is_signed ? ir.CreateSelect(ir.CreateFCmpORD(x, x), capped, llvm::Constant::getNullValue(type))
                   : capped;
}

llvm::Value* float_extreme(Builder& ir, llvm::CmpInst::Predicate beats, llvm::Value* a, llvm::Value* b) {
  // Against a number other than zero there are no ties to break, and this is one instruction.
  const auto* constant = llvm::dyn_cast<llvm::Constant>(b);
  if (constant != nullptr && constant->isFiniteNonZeroFP())
    return ir.CreateSelect(ir.CreateFCmp(beats, a, b), a, b);
  llvm::Value* extreme = ir.CreateSelect(ir.CreateFCmp(beats, b, a), b, a);
  return ir.CreateSelect(ir.CreateFCmpUNO(a, a), b, extreme);
}

}  // namespace

llvm::Type* llvm_type(llvm::LLVMContext& context, isa::Type type, unsigned lanes) {
  llvm::Type* scalar = type == isa::Type::F32   ? llvm::Type::getFloatTy(context)
                       : type == isa::Type::F64 ? llvm::Type::getDoubleTy(context)
                                                : llvm::Type::getIntNTy(context, isa::bit_width(type));
  return lanes == 0 ? scalar : llvm::FixedVectorType::get(scalar, lanes);
}

llvm::Value* emit_arithmetic(Wave& wave, const isa::Instruction& instruction, const Values& operands) {
  namespace intrinsic = llvm::Intrinsic;
  Builder& ir = wave.ir;
  llvm::Value* a = operands.front();
  llvm::Value* b = operands.back();
  llvm::Type* type = b->getType()->getWithNewType(wave.scalar_type(instruction.type));
  const auto count = [&] { return ir.CreateAnd(b, isa::bit_width(instruction.type) - 1); };
  const auto call = [&](intrinsic::ID id) { return ir.CreateIntrinsic(id, {type}, operands); };

  switch (instruction.op) {
    case Op::Add: return ir.CreateAdd(a, b);
    case Op::Sub: return ir.CreateSub(a, b);
    case Op::Mul: return ir.CreateMul(a, b);
    case Op::UDiv:
    case Op::SDiv:
    case Op::URem:
    case Op::SRem: return emit_division(wave, instruction.op, a, b);
    case Op::And: return ir.CreateAnd(a, b);
    case Op::Or: return ir.CreateOr(a, b);
    case Op::Xor: return ir.CreateXor(a, b);
    case Op::Shl: return ir.CreateShl(a, count());
    case Op::LShr: return ir.CreateLShr(a, count());
    case Op::AShr: return ir.CreateAShr(a, count());
    case Op::RotateLeft: return ir.CreateIntrinsic(intrinsic::fshl, {type}, {a, a, b});
    case Op::UMin: return call(intrinsic::umin);
    case Op::UMax: return call(intrinsic::umax);
    case Op::SMin: return call(intrinsic::smin);
    case Op::SMax: return call(intrinsic::smax);
    case Op::LeadingZeros: return ir.CreateIntrinsic(intrinsic::ctlz, {type}, {a, ir.getFalse()});
    case Op::PopCount: return call(intrinsic::ctpop);
    case Op::Eq: return ir.CreateICmpEQ(a, b);
    case Op::Ne: return ir.CreateICmpNE(a, b);
    case Op::ULt: return ir.CreateICmpULT(a, b);
    case Op::ULe: return ir.CreateICmpULE(a, b);
    case Op::SLt: return ir.CreateICmpSLT(a, b);
    case Op::SLe: return ir.CreateICmpSLE(a, b);
    case Op::FAdd: return ir.CreateFAdd(a, b);
    case Op::FSub: return ir.CreateFSub(a, b);
    case Op::FMul: return ir.CreateFMul(a, b);
    case Op::FDiv: return ir.CreateFDiv(a, b);
    case Op::FMin: return float_extreme(ir, llvm::CmpInst::FCMP_OLT, a, b);
    case Op::FMax: return float_extreme(ir, llvm::CmpInst::FCMP_OGT, a, b);
    case Op::Fma: return call(intrinsic::fma);
    case Op::FNeg: return ir.CreateFNeg(a);
    case Op::FAbs: return call(intrinsic::fabs);
    case Op::Sqrt: return call(intrinsic::sqrt);
    case Op::Floor: return call(intrinsic::floor);
    case Op::Ceil: return call(intrinsic::ceil);
    case Op::FTrunc: return call(intrinsic::trunc);
    case Op::Rint: return call(intrinsic::rint);
    case Op::FEq: return ir.CreateFCmpOEQ(a, b);
    case Op::FNe: return ir.CreateFCmpUNE(a, b);
    case Op::FLt: return ir.CreateFCmpOLT(a, b);
    case Op::FLe: return ir.CreateFCmpOLE(a, b);
    case Op::Trunc: return ir.CreateTrunc(a, type);
    case Op::ZExt: return ir.CreateZExt(a, type);
    case Op::SExt: return ir.CreateSExt(a, type);
    case Op::FToS: return to_integer(ir, a, type, true);
    case Op::FToU: return to_integer(ir, a, type, false);
    case Op::SToF: return ir.CreateSIToFP(a, type);
    case Op::UToF: return ir.CreateUIToFP(a, type);
    case Op::FConvert: return ir.CreateFPCast(a, type);
    case Op::HalfToFloat:
      return ir.CreateFPExt(ir.CreateBitCast(a, type->getWithNewType(ir.getHalfTy())), type);
    case Op::FloatToHalf:
      return ir.CreateBitCast(ir.CreateFPTrunc(a, type->getWithNewType(ir.getHalfTy())), type);
    case Op::Bitcast: return ir.CreateBitCast(a, type);
    case Op::Select: return ir.CreateSelect(a, operands[1], b);

    // Listed, so that a new row in the op table fails the build until it is handled.
    case Op::Constant:
    case Op::Parameter:
    case Op::Phi:
    case Op::Call:
    case Op::Result:
    case Op::Jump:
    case Op::Branch:
    case Op::Return:
    case Op::Fence:
    case Op::Host:
    case Op::Observe:
    case Op::Note:
    case Op::Variable:
    case Op::Global:
    case Op::Offset:
    case Op::PtrToInt:
    case Op::IntToPtr:
    case Op::SpaceOf:
    case Op::Remaining:
    case Op::Load:
    case Op::Store:
    case Op::Atomic:
    case Op::CompareExchange:
    case Op::Query:
    case Op::Barrier:
    case Op::SubgroupBarrier:
    case Op::Ballot:
    case Op::Shuffle:
    case Op::Collective:
    case Op::Read:
    case Op::Write:
    case Op::Modify:
    case Op::Swap:
    case Op::Input:
    case Op::LaneIndex:
    case Op::WaveBallot:
    case Op::Fill:
    case Op::Permute:
    case Op::Capture: break;
  }
  throw InternalError("the JIT met an operation that is not arithmetic");
}

}  // namespace lockstep::jit
