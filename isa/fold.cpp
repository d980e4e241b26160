#include "isa/fold.hpp"

#include <bit>

#include "isa/analysis/instructions.hpp"
#include "isa/evaluate.hpp"

// Canonical form: a constant is the second operand, a constant addend is outermost, and a constant
// left shift is a multiplication. Address analysis and value numbering rely on it.

namespace lockstep::isa {
namespace {

/// What the rules ask about an operand.
struct Operand {
  Operand(const Function& function, Value value)
      : value(value), op(function[value].op), bits(function.constant_bits(value)) {
    const std::vector<Value>& operands = function[value].operands;
    if (!operands.empty()) first = operands[0];
    if (operands.size() > 1) {
      second = operands[1];
      second_bits = function.constant_bits(second);
    }
  }
  bool is_with_constant(Op wanted) const { return op == wanted && second_bits; }

  Value value;
  Op op;
  std::optional<uint64_t> bits;
  Value first = kNone;
  Value second = kNone;
  std::optional<uint64_t> second_bits;
};

Value fold_constants(Builder& b, const Instruction& instruction) {
  if (!has_trait(instruction.op, Arithmetic)) return kNone;
  std::array<uint64_t, 3> bits{};
  for (size_t index = 0; index < instruction.operands.size(); ++index) {
    const auto known = b.function.constant_bits(instruction.operands[index]);
    if (!known) return kNone;
    bits[index] = *known;
  }
  const Type from = b.type_of(instruction.operands[0]);
  return b.constant(instruction.type, evaluate(instruction.op, instruction.type, from, bits));
}

Value negate_comparison(Builder& b, const Operand& x) {
  switch (x.op) {
    case Op::Eq: return b.binary(Op::Ne, x.first, x.second);
    case Op::Ne: return b.binary(Op::Eq, x.first, x.second);
    case Op::FEq: return b.binary(Op::FNe, x.first, x.second);
    case Op::FNe: return b.binary(Op::FEq, x.first, x.second);
    case Op::ULt: return b.binary(Op::ULe, x.second, x.first);
    case Op::ULe: return b.binary(Op::ULt, x.second, x.first);
    case Op::SLt: return b.binary(Op::SLe, x.second, x.first);
    case Op::SLe: return b.binary(Op::SLt, x.second, x.first);
    default: return kNone;
  }
}

Value fold_equality(Builder& b, Op op, const Operand& x, uint64_t c) {
  if (!is_extension(x.op)) return kNone;
  const Type narrow = b.type_of(x.first);
  const uint64_t low = c & all_ones(narrow);
  if (evaluate(x.op, b.type_of(x.value), narrow, {low}) != c) return b.constant(Type::Bool, op == Op::Ne);
  if (narrow != Type::Bool) return b.with_constant(op, x.first, low);
  return (low != 0) == (op == Op::Eq) ? x.first : b.logical_not(x.first);
}

/// Dividing by a power of two is exactly multiplying by its inverse, if that is a normal number.
Value fold_float_division(Builder& b, const Operand& x, Type type, uint64_t c) {
  const unsigned fraction_bits = type == Type::F32 ? 23 : 52;
  const uint64_t bias = type == Type::F32 ? 127 : 1023;
  const uint64_t exponent = c >> fraction_bits;
  if (exponent << fraction_bits != c || exponent == 0 || exponent >= 2 * bias) return kNone;
  return b.with_constant(Op::FMul, x.value, (2 * bias - exponent) << fraction_bits);
}

Value fold_with_constant(Builder& b, Op op, const Operand& x, uint64_t c) {
  const Type type = b.type_of(x.value);
  const auto constant = [&](uint64_t bits) { return b.constant(type, bits); };
  const bool associates = has_trait(op, Associative) && has_trait(op, Modular);
  if (associates && x.is_with_constant(op)) {
    return b.with_constant(op, x.first, evaluate(op, type, type, {*x.second_bits, c}));
  }
  const uint64_t count = c % bit_width(type);
  switch (op) {
    case Op::Add: return c == 0 ? x.value : kNone;
    case Op::Sub: return b.with_constant(Op::Add, x.value, -c);
    case Op::Mul:
      if (c <= 1) return c == 0 ? constant(0) : x.value;
      if (!x.is_with_constant(Op::Add)) return kNone;
      return b.with_constant(Op::Add, b.with_constant(Op::Mul, x.first, c), *x.second_bits * c);
    case Op::Shl: return b.with_constant(Op::Mul, x.value, uint64_t{1} << count);
    case Op::LShr:
    case Op::AShr:
    case Op::RotateLeft:
      return count == 0 ? x.value : count != c ? b.with_constant(op, x.value, count) : kNone;
    case Op::UDiv:
      return std::has_single_bit(c) ? b.with_constant(Op::LShr, x.value, std::countr_zero(c)) : kNone;
    case Op::URem: return std::has_single_bit(c) ? b.with_constant(Op::And, x.value, c - 1) : kNone;
    case Op::SDiv: return c == 1 ? x.value : kNone;
    case Op::SRem: return c == 1 ? constant(0) : kNone;
    case Op::And: return c == 0 ? constant(0) : c == all_ones(type) ? x.value : kNone;
    case Op::Or: return c == 0 ? x.value : c == all_ones(type) ? constant(c) : kNone;
    case Op::Xor: return c == 0 ? x.value : type == Type::Bool ? negate_comparison(b, x) : kNone;
    case Op::Eq:
    case Op::Ne: return fold_equality(b, op, x, c);
    case Op::FDiv: return fold_float_division(b, x, type, c);
    default: return kNone;
  }
}

Value fold_same_operands(Builder& b, Op op, Type type, Value x) {
  switch (op) {
    case Op::Sub:
    case Op::Xor:
    case Op::Ne:
    case Op::ULt:
    case Op::SLt: return b.constant(type, 0);
    case Op::Eq:
    case Op::ULe:
    case Op::SLe: return b.constant(type, 1);
    case Op::And:
    case Op::Or:
    case Op::UMin:
    case Op::UMax:
    case Op::SMin:
    case Op::SMax: return x;
    default: return kNone;
  }
}

Value fold_sum(Builder& b, Op op, const Operand& x, const Operand& y) {
  if (x.is_with_constant(Op::Add)) return b.binary(Op::Add, b.binary(op, x.first, y.value), x.second);
  if (y.is_with_constant(Op::Add)) return b.binary(op, b.binary(op, x.value, y.first), y.second);
  if (op == Op::Add && y.op == Op::Sub && y.second == x.value) return y.first;
  if (op == Op::Add && x.op == Op::Sub && x.second == y.value) return x.first;
  if (op == Op::Sub && x.op == Op::Add && x.first == y.value) return x.second;
  if (op == Op::Sub && x.op == Op::Add && x.second == y.value) return x.first;
  return kNone;
}

Value fold_binary(Builder& b, Instruction& instruction) {
  const Op op = instruction.op;
  Operand x(b.function, instruction.operands[0]);
  Operand y(b.function, instruction.operands[1]);
  if (has_trait(op, Commutative) && !y.bits && (x.bits || x.value > y.value)) {
    std::swap(x, y);
    instruction.operands = {x.value, y.value};
  }
  if (op == Op::Offset) {
    if (y.bits == 0U) return x.value;
    if (x.op != Op::Offset) return kNone;
    return b.emit(Op::Offset, Type::Ptr, {x.first, b.binary(Op::Add, x.second, y.value)});
  }
  if (y.bits) return fold_with_constant(b, op, x, *y.bits);
  if (x.value == y.value) return fold_same_operands(b, op, instruction.type, x.value);
  if (op == Op::Add || op == Op::Sub) return fold_sum(b, op, x, y);
  // Shifts wrap their count by themselves.
  if (has_trait(op, Shift) && y.op == Op::And && y.second_bits == bit_width(instruction.type) - 1) {
    return b.binary(op, x.value, y.first);
  }
  return kNone;
}

Value fold_unary(Builder& b, Op op, Type type, const Operand& x) {
  switch (op) {
    case Op::Trunc:
      if (is_extension(x.op) || x.op == Op::Trunc) return b.resize(x.first, type, x.op == Op::SExt);
      return kNone;
    case Op::ZExt:
    case Op::SExt: return x.op == op || x.op == Op::ZExt ? b.emit(x.op, type, {x.first}) : kNone;
    case Op::Bitcast:
    case Op::FNeg: return x.op == op ? x.first : kNone;
    case Op::FConvert: return x.op == op && type == Type::F32 ? x.first : kNone;
    case Op::PtrToInt: return x.op == Op::IntToPtr ? x.first : x.bits ? b.i64(0) : kNone;
    case Op::IntToPtr:
      return x.op == Op::PtrToInt ? x.first : x.bits == 0U ? b.constant(Type::Ptr, 0) : kNone;
    default: return kNone;
  }
}

bool are_opposites(const Function& function, const Operand& x, const Operand& y) {
  const auto negates = [&](const Operand& a, const Operand& b) {
    const bool is_reversed = (a.op == Op::ULt && b.op == Op::ULe) || (a.op == Op::SLt && b.op == Op::SLe);
    return negated_bool(function, a.value) == b.value ||
           (is_reversed && a.first == b.second && a.second == b.first) ||
           (a.op == Op::Eq && b.op == Op::Ne && a.first == b.first && a.second == b.second);
  };
  return negates(x, y) || negates(y, x);
}

Value fold_choice_of_bools(Builder& b, const Operand& condition, const Operand& x, const Operand& y) {
  // For one way of `a || b` or `a && b`, GLSL has the condition or its opposite in place of a constant.
  if (y.bits == 0U || y.value == condition.value) return b.binary(Op::And, condition.value, x.value);
  if (x.bits == 1U || x.value == condition.value) return b.binary(Op::Or, condition.value, y.value);
  if (x.bits || are_opposites(b.function, x, condition))
    return b.binary(Op::And, b.logical_not(condition.value), y.value);
  if (y.bits || are_opposites(b.function, y, condition))
    return b.binary(Op::Or, b.logical_not(condition.value), x.value);
  return kNone;
}

/// A choice between the two integers that the condition compares is their minimum or maximum.
Value fold_choice_by_order(Builder& b, const Operand& condition, Value x, Value y) {
  const bool is_signed = condition.op == Op::SLt || condition.op == Op::SLe;
  if (!is_signed && condition.op != Op::ULt && condition.op != Op::ULe) return kNone;
  if (condition.first == x && condition.second == y) return b.binary(is_signed ? Op::SMin : Op::UMin, x, y);
  if (condition.first == y && condition.second == x) return b.binary(is_signed ? Op::SMax : Op::UMax, x, y);
  return kNone;
}

Value fold_choice_of_integers(Builder& b, const Operand& condition, const Operand& x, const Operand& y) {
  const Type type = b.type_of(x.value);
  if (y.bits == 0U && (x.bits == 1U || x.bits == all_ones(type)))
    return b.resize(condition.value, type, x.bits != 1U);
  // `a && b` chooses between bools that were widened to pass through a variable.
  const auto fits_bool = [&](const Operand& z) {
    return z.bits ? *z.bits <= 1 : z.op == Op::ZExt && b.type_of(z.first) == Type::Bool;
  };
  if (fits_bool(x) && fits_bool(y)) {
    const auto narrow = [&](const Operand& z) { return z.bits ? b.constant(Type::Bool, *z.bits) : z.first; };
    return b.resize(b.select(condition.value, narrow(x), narrow(y)), type);
  }
  return fold_choice_by_order(b, condition, x.value, y.value);
}

Value fold_select(Builder& b, const Instruction& instruction) {
  const Operand condition(b.function, instruction.operands[0]);
  const Operand x(b.function, instruction.operands[1]);
  const Operand y(b.function, instruction.operands[2]);
  if (condition.bits) return *condition.bits != 0 ? x.value : y.value;
  if (x.value == y.value) return x.value;
  if (const Value opposite = negated_bool(b.function, condition.value); opposite != kNone)
    return b.select(opposite, y.value, x.value);
  if (instruction.type == Type::Bool) return fold_choice_of_bools(b, condition, x, y);
  return is_integer(instruction.type) ? fold_choice_of_integers(b, condition, x, y) : kNone;
}

}  // namespace

Value fold(Builder& builder, Instruction& instruction) {
  if (const Value constant = fold_constants(builder, instruction); constant != kNone) return constant;
  if (instruction.op == Op::Select) return fold_select(builder, instruction);
  if (instruction.operands.size() == 2) return fold_binary(builder, instruction);
  if (instruction.operands.size() != 1) return kNone;
  return fold_unary(builder, instruction.op, instruction.type,
                    Operand(builder.function, instruction.operands[0]));
}

}  // namespace lockstep::isa
