#include "emulator/jit/emit.hpp"
#include "emulator/jit/lane_loops.hpp"

// Hosts divide vectors of floats only.

namespace lockstep::jit {
namespace {

using isa::Op;
using Builder = llvm::IRBuilder<>;

/// Of up to 32 bits. The float has so many bits to spare that the truncated quotient is exact.
llvm::Value* narrow_quotient(Builder& ir, bool is_signed, llvm::Value* a, llvm::Value* b) {
  llvm::Type* type = a->getType();
  llvm::Type* real =
      type->getWithNewType(type->getScalarSizeInBits() == 32 ? ir.getDoubleTy() : ir.getFloatTy());
  const auto to_real = [&](llvm::Value* x) {
    return is_signed ? ir.CreateSIToFP(x, real) : ir.CreateUIToFP(x, real);
  };
  llvm::Value* dividend = to_real(a);
  llvm::Value* exact = ir.CreateFDiv(dividend, to_real(b));
  return is_signed ? ir.CreateFPToSI(exact, type) : ir.CreateFPToUI(exact, type);
}

/// Of 64 bits. Each estimate is low by less than 2^-49 of itself, so two of them leave at most one more
/// divisor.
llvm::Value* wide_quotient(Builder& ir, bool is_signed, llvm::Value* a, llvm::Value* b) {
  llvm::Type* type = a->getType();
  if (is_signed) {
    const auto size = [&](llvm::Value* x) {
      return ir.CreateBinaryIntrinsic(llvm::Intrinsic::abs, x, ir.getFalse());
    };
    llvm::Value* dividend = size(a);
    llvm::Value* quotient = wide_quotient(ir, false, dividend, size(b));
    llvm::Value* negated = ir.CreateNeg(quotient);
    return ir.CreateSelect(ir.CreateIsNeg(ir.CreateXor(a, b)), negated, quotient);
  }
  llvm::Type* real = type->getWithNewType(ir.getDoubleTy());
  llvm::Value* inverse = ir.CreateFDiv(llvm::ConstantFP::get(real, 1 - 0x1p-50), ir.CreateUIToFP(b, real));
  llvm::Value* quotient = llvm::Constant::getNullValue(type);
  for (int step = 0; step < 2; ++step) {
    llvm::Value* estimate = ir.CreateFPToUI(ir.CreateFMul(ir.CreateUIToFP(a, real), inverse), type);
    quotient = ir.CreateAdd(estimate, quotient);
    a = ir.CreateSub(a, ir.CreateMul(estimate, b));
  }
  return ir.CreateAdd(quotient, ir.CreateZExt(ir.CreateICmpUGE(a, b), type));
}

/// Whether LLVM does well with the divisor by itself.
bool is_easy(llvm::Value* divisor) {
  if (!divisor->getType()->isVectorTy()) return true;
  const auto* constant = llvm::dyn_cast<llvm::Constant>(divisor);
  if (constant == nullptr || divisor->getType()->getScalarSizeInBits() < 64) return constant != nullptr;
  const auto* number = llvm::dyn_cast_if_present<llvm::ConstantInt>(constant->getSplatValue());
  return number != nullptr && number->getValue().isPowerOf2();
}

llvm::Value* divide(Builder& ir, Op op, llvm::Value* a, llvm::Value* b) {
  llvm::Type* type = a->getType();
  const bool is_signed = op == Op::SDiv || op == Op::SRem;
  const bool wants_quotient = op == Op::UDiv || op == Op::SDiv;
  llvm::Constant* ones = llvm::Constant::getAllOnesValue(type);
  llvm::Value* by_zero = ir.CreateIsNull(b);
  llvm::Value* by_minus_one =
      is_signed ? ir.CreateICmpEQ(b, ones) : llvm::Constant::getNullValue(by_zero->getType());
  llvm::Value* divisor =
      ir.CreateSelect(ir.CreateOr(by_zero, by_minus_one), llvm::ConstantInt::get(type, 1), b);

  llvm::Value* quotient = nullptr;
  if (is_easy(divisor)) {
    quotient = is_signed ? ir.CreateSDiv(a, divisor) : ir.CreateUDiv(a, divisor);
  } else {
    quotient =
        (type->getScalarSizeInBits() == 64 ? wide_quotient : narrow_quotient)(ir, is_signed, a, divisor);
  }
  if (!wants_quotient) return ir.CreateSelect(by_zero, a, ir.CreateSub(a, ir.CreateMul(quotient, divisor)));
  return ir.CreateSelect(by_zero, ones, ir.CreateSelect(by_minus_one, ir.CreateNeg(a), quotient));
}

}  // namespace

llvm::Value* emit_division(Wave& wave, Op op, llvm::Value* a, llvm::Value* b) {
  const bool converts_longs = !wave.target.is_x86 || wave.target.has_avx512;
  if (converts_longs || a->getType()->getScalarSizeInBits() < 64 || is_easy(b))
    return divide(wave.ir, op, a, b);
  // A copy of the scalar code for each lane would take long to compile.
  return map_lanes(wave, {a, b}, false,
                   [&](const Values& own) { return divide(wave.ir, op, own[0], own[1]); });
}

}  // namespace lockstep::jit
