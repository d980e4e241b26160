#include "isa/evaluate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "isa/error.hpp"

namespace lockstep::isa {
namespace {

/// Constants are folded before a module is verified, so this is the input's fault.
[[noreturn]] void refuse_operands(Op op, const char* given) {
  throw InputError("the operation '" + std::string(info(op).text) + "' does not take " + given);
}

#ifdef __aarch64__
using Half = __fp16;  // There, g++ 12 has no _Float16.
#else
using Half = _Float16;
#endif

uint64_t bits_of(float value) { return std::bit_cast<uint32_t>(value); }
uint64_t bits_of(double value) { return std::bit_cast<uint64_t>(value); }
float as_float(uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }
double as_double(uint64_t bits) { return std::bit_cast<double>(bits); }

template <class Number>
uint64_t to_float(Number value, Type result) {
  return result == Type::F32 ? bits_of(static_cast<float>(value)) : bits_of(static_cast<double>(value));
}

uint64_t to_signed_saturating(double value, Type result) {
  if (std::isnan(value)) return 0;
  const auto lowest = static_cast<double>(signed_min(result));
  return value >= -lowest ? signed_max(result) : static_cast<int64_t>(std::max(value, lowest));
}

uint64_t to_unsigned_saturating(double value, Type result) {
  if (!(value > 0)) return 0;
  return value >= std::ldexp(1.0, bit_width(result)) ? all_ones(result) : static_cast<uint64_t>(value);
}

template <class Float>
uint64_t evaluate_float(Op op, Type result, Float a, Float b, Float c) {
  switch (op) {
    case Op::FAdd: return bits_of(a + b);
    case Op::FSub: return bits_of(a - b);
    case Op::FMul: return bits_of(a * b);
    case Op::FDiv: return bits_of(a / b);
    case Op::FMin: return bits_of(b < a || std::isnan(a) ? b : a);
    case Op::FMax: return bits_of(b > a || std::isnan(a) ? b : a);
    case Op::Fma: return bits_of(std::fma(a, b, c));
    case Op::FNeg: return bits_of(-a);
    case Op::FAbs: return bits_of(std::fabs(a));
    case Op::Sqrt: return bits_of(std::sqrt(a));
    case Op::Floor: return bits_of(std::floor(a));
    case Op::Ceil: return bits_of(std::ceil(a));
    case Op::FTrunc: return bits_of(std::trunc(a));
    case Op::Rint: return bits_of(std::nearbyint(a));
    case Op::FEq: return a == b;
    case Op::FNe: return a != b;
    case Op::FLt: return a < b;
    case Op::FLe: return a <= b;
    case Op::FToS: return to_signed_saturating(a, result);
    case Op::FToU: return to_unsigned_saturating(a, result);
    case Op::FConvert: return to_float(a, result);
    case Op::FloatToHalf: return std::bit_cast<uint16_t>(static_cast<Half>(a));
    default: refuse_operands(op, "floats");
  }
}

uint64_t evaluate_integer(Op op, Type result, Type from, uint64_t a, uint64_t b) {
  const int64_t signed_a = to_signed(a, from);
  const int64_t signed_b = to_signed(b, from);
  const unsigned width = bit_width(from);
  const unsigned count = b % width;
  switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::UDiv: return b == 0 ? ~uint64_t{0} : a / b;
    case Op::SDiv: return b == 0 ? ~uint64_t{0} : signed_b == -1 ? -a : signed_a / signed_b;
    case Op::URem: return b == 0 ? a : a % b;
    case Op::SRem: return b == 0 ? a : signed_b == -1 ? 0 : signed_a % signed_b;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return a << count;
    case Op::LShr: return a >> count;
    case Op::AShr: return signed_a >> count;
    case Op::RotateLeft: return a << count | a >> (width - count) % width;
    case Op::UMin: return std::min(a, b);
    case Op::UMax: return std::max(a, b);
    case Op::SMin: return std::min(signed_a, signed_b);
    case Op::SMax: return std::max(signed_a, signed_b);
    case Op::LeadingZeros: return std::countl_zero(a) - (64 - width);
    case Op::PopCount: return std::popcount(a);
    case Op::Eq: return a == b;
    case Op::Ne: return a != b;
    case Op::ULt: return a < b;
    case Op::ULe: return a <= b;
    case Op::SLt: return signed_a < signed_b;
    case Op::SLe: return signed_a <= signed_b;
    case Op::Trunc:
    case Op::ZExt: return a;
    case Op::SExt: return signed_a;
    case Op::SToF: return to_float(signed_a, result);
    case Op::UToF: return to_float(a, result);
    case Op::HalfToFloat: return to_float(std::bit_cast<Half>(static_cast<uint16_t>(a)), result);
    default: refuse_operands(op, "integers");
  }
}

}  // namespace

uint64_t neutral_element(Op combine, Type type) {
  switch (combine) {
    case Op::Mul: return 1;
    case Op::And:
    case Op::UMin: return all_ones(type);
    case Op::SMin: return signed_max(type);
    case Op::SMax: return signed_min(type) & all_ones(type);
    case Op::FAdd: return to_float(-0.0, type);
    case Op::FMul: return to_float(1.0, type);
    case Op::FMin:
    case Op::FMax: return to_float(NAN, type);
    default: return 0;
  }
}

uint64_t evaluate(Op op, Type result, Type from, std::array<uint64_t, 3> operands) {
  const auto [a, b, c] = operands;
  if (op == Op::Select) return a != 0 ? b : c;
  if (op == Op::Bitcast) return a;
  const uint64_t bits = from == Type::F32 ? evaluate_float(op, result, as_float(a), as_float(b), as_float(c))
                        : from == Type::F64
                            ? evaluate_float(op, result, as_double(a), as_double(b), as_double(c))
                            : evaluate_integer(op, result, from, a, b);
  return bits & all_ones(result);
}

}  // namespace lockstep::isa
