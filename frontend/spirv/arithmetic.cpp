#include "frontend/spirv/arithmetic.hpp"

#include <array>

#include "frontend/spirv/bits.hpp"
#include "frontend/spirv/emitter.hpp"

namespace lockstep::frontend::spirv {
namespace {

using enum isa::Type;

enum Order : bool { kAsIs, kSwapped };

/// Also widens or narrows the count of a shift.
template <Op op, Order order = kAsIs>
constexpr Componentwise kInteger = {2, [](Emitter& e, const Values& x) {
                                      const auto number = [&](Value value) {
                                        return e.type_of(value) == Ptr ? bits_of(e, value) : value;
                                      };
                                      const Value a = number(x[order]);
                                      return e.binary(op, a, e.resize(number(x[!order]), e.type_of(a)));
                                    }};

template <Op op>
constexpr Componentwise kFloat = {2, [](Emitter& e, const Values& x) {
                                    return e.to_half_if(e.type_of(x[0]),
                                                        e.binary(op, e.from_half(x[0]), e.from_half(x[1])));
                                  }};

template <Op op, Order order = kAsIs>
Value compare(Emitter& e, const Values& x) {
  return e.binary(op, e.from_half(x[order]), e.from_half(x[!order]));
}

template <Rule rule>
Value negated(Emitter& e, const Values& x) {
  return e.logical_not(rule(e, x));
}

Value is_less_or_greater(Emitter& e, const Values& x) {
  return e.binary(Op::Or, compare<Op::FLt>(e, x), compare<Op::FLt, kSwapped>(e, x));
}

Value is_nan(Emitter& e, const Values& x) { return compare<Op::FNe>(e, {x[0], x[0]}); }

Value is_unordered(Emitter& e, const Values& x) {
  return e.binary(Op::Or, is_nan(e, {x[0]}), is_nan(e, {x[1]}));
}

/// A float's bits without its sign, and the bits of two landmarks among such numbers.
struct Magnitude {
  Magnitude(Emitter& e, Value value) {
    const isa::Type type = e.type_of(value);
    const uint64_t mask = signed_max(type);
    bits = e.with_constant(Op::And, bits_of(e, value), mask);
    least_normal = uint64_t{1} << (type == I16 ? 10 : type == F32 ? 23 : 52);
    infinity = mask & -least_normal;
  }
  Value bits;
  uint64_t least_normal;
  uint64_t infinity;
};

template <Op op>
Value compare_with_infinity(Emitter& e, const Values& x) {
  const Magnitude magnitude(e, x[0]);
  return e.with_constant(op, magnitude.bits, magnitude.infinity);
}

Value is_normal(Emitter& e, const Values& x) {
  const Magnitude magnitude(e, x[0]);
  return e.with_constant(Op::ULt, e.with_constant(Op::Sub, magnitude.bits, magnitude.least_normal),
                         magnitude.infinity - magnitude.least_normal);
}

Value negate_float(Emitter& e, const Values& x) {
  return e.type_of(x[0]) == I16 ? e.with_constant(Op::Xor, x[0], 0x8000) : e.unary(Op::FNeg, x[0]);
}

/// The remainder that has the sign of the divisor.
Value signed_modulo(Emitter& e, const Values& x) {
  const Value remainder = e.binary(Op::SRem, x[0], x[1]);
  const Value is_opposite = e.binary(Op::And, e.with_constant(Op::Ne, remainder, 0),
                                     is_negative(e, e.binary(Op::Xor, remainder, x[1])));
  return e.select(is_opposite, e.binary(Op::Add, remainder, x[1]), remainder);
}

Value float_remainder(Emitter& e, const Values& x) {
  const isa::Type type = e.type_of(x[0]);
  return e.call_library(fmt::format("fmod_f{}", bit_width(type)), x, {type})[0];
}

Value float_modulo(Emitter& e, const Values& x) {
  const Value remainder = float_remainder(e, x);
  const Value is_opposite =
      e.binary(Op::And, e.with_constant(Op::Ne, Magnitude(e, remainder).bits, 0),
               is_negative(e, e.binary(Op::Xor, bits_of(e, remainder), bits_of(e, x[1]))));
  return copy_sign(e, e.select(is_opposite, kFloat<Op::FAdd>.rule(e, {remainder, x[1]}), remainder), x[1]);
}

Value reverse_bits(Emitter& e, const Values& x) {
  Value value = x[0];
  for (unsigned step = 1; step < bit_width(e.type_of(value)); step *= 2) {
    const uint64_t low_of_each_pair = ~uint64_t{0} / ((uint64_t{1} << step) + 1);
    const Value up = e.with_constant(Op::Shl, e.with_constant(Op::And, value, low_of_each_pair), step);
    const Value down = e.with_constant(Op::And, e.with_constant(Op::LShr, value, step), low_of_each_pair);
    value = e.binary(Op::Or, up, down);
  }
  return value;
}

Value insert_field(Emitter& e, const Values& x) {
  const isa::Type type = e.type_of(x[0]);
  const Value offset = e.resize(x[2], type);
  const Value field = e.binary(Op::Shl, low_bits(e, e.resize(x[3], type)), offset);
  const Value changes = e.binary(Op::Xor, x[0], e.binary(Op::Shl, x[1], offset));
  return e.binary(Op::Xor, x[0], e.binary(Op::And, changes, field));
}

template <Op shift_right>
Value extract_field(Emitter& e, const Values& x) {
  const isa::Type type = e.type_of(x[0]);
  const Value count = e.resize(x[2], type);
  const Value spare = e.binary(Op::Sub, e.constant(type, bit_width(type)), count);
  const Value at_top = e.binary(Op::Shl, x[0], e.binary(Op::Sub, spare, e.resize(x[1], type)));
  return e.select(e.with_constant(Op::Eq, count, 0), e.constant(type, 0),
                  e.binary(shift_right, at_top, spare));
}

/// The result is a struct of the low parts and the high parts.
void translate_extended(Emitter& e, const Instruction& instruction) {
  const Values& a = e.values(instruction[0]);
  const Values b = e.values(instruction[1], a.size());
  Values parts(2 * a.size());
  for (size_t index = 0; index < a.size(); ++index) {
    Value& low = parts[index];
    Value& high = parts[a.size() + index];
    if (instruction.op == OpIAddCarry) {
      low = e.binary(Op::Add, a[index], b[index]);
      high = e.resize(e.binary(Op::ULt, low, a[index]), e.type_of(low));
    } else if (instruction.op == OpISubBorrow) {
      low = e.binary(Op::Sub, a[index], b[index]);
      high = e.resize(e.binary(Op::ULt, a[index], b[index]), e.type_of(low));
    } else {
      low = e.binary(Op::Mul, a[index], b[index]);
      high = multiply_high(e, a[index], b[index], instruction.op == OpSMulExtended);
    }
  }
  e.define(instruction, parts);
}

void translate_dot(Emitter& e, const Instruction& instruction) {
  const Values& a = e.values(instruction[0]);
  e.define(instruction, {dot_product(e, a, e.values(instruction[1], a.size()))});
}

void translate_integer_dot(Emitter& e, const Instruction& instruction) {
  const spv::Op op = instruction.op;
  const bool is_signed = op != OpUDot && op != OpUDotAccSat;
  const bool is_second_signed = op == OpSDot || op == OpSDotAccSat;
  const auto components = [&](Id id) {
    return e.type_of_id(id).kind == Type::Vector ? e.values(id) : repack(e, {e.scalar(id)}, I8);
  };
  const Values a = components(instruction[0]);
  const Values b = components(instruction[1]);
  if (a.size() != b.size())
    invalid("the operands of {} %{} differ in length", instruction.name(), instruction.result);
  const isa::Type type = e.result_scalar(instruction);
  Value sum = e.constant(type, 0);
  for (size_t index = 0; index < a.size(); ++index) {
    const Value first = e.resize(a[index], type, is_signed);
    sum = e.binary(Op::Add, sum, e.binary(Op::Mul, first, e.resize(b[index], type, is_second_signed)));
  }
  if (op >= OpSDotAccSat) sum = add_saturated(e, sum, e.scalar(instruction[2]), is_signed);
  e.define(instruction, {sum});
}

void translate_any_or_all(Emitter& e, const Instruction& instruction) {
  const bool is_all = instruction.op == OpAll;
  Value result = e.constant(Bool, is_all ? 1 : 0);
  for (const Value component : e.values(instruction[0]))
    result = e.binary(is_all ? Op::And : Op::Or, result, component);
  e.define(instruction, {result});
}

bool may_contract(const Module& module, Id id) {
  using enum spv::FPFastMathModeMask;
  // Vulkan lets a shader do so unless it says `precise`, and GPUs do.
  if (module.is_shader) return !module.has_decoration(id, spv::Decoration::NoContraction);
  const uint32_t flags = module.decoration_value(id, spv::Decoration::FPFastMathMode).value_or(0);
  return (flags & static_cast<uint32_t>(Fast | AllowContractFastINTEL)) != 0;
}

/// Fuses a sum or a difference with a product that it takes, if both allow that.
bool translate_contraction(Emitter& e, const Instruction& sum) {
  const Module& module = e.unit.module;
  if ((sum.op != OpFAdd && sum.op != OpFSub) || !may_contract(module, sum.result) ||
      e.result_scalar(sum) == I16 || sum[0] == sum[1])
    return false;
  for (const size_t side : {0, 1}) {
    const Instruction& product = module.definition(sum[side]);
    if ((product.op != OpFMul && product.op != OpVectorTimesScalar) || !may_contract(module, product.result))
      continue;
    e.define_each(sum, std::array{product[0], product[1], sum[1 - side]}, [&](Values x) {
      Value& subtracted = side == 0 ? x[2] : x[0];
      if (sum.op == OpFSub) subtracted = e.unary(Op::FNeg, subtracted);
      return e.emit(Op::Fma, e.type_of(x[0]), x);
    });
    return true;
  }
  return false;
}

}  // namespace

Componentwise find_componentwise(spv::Op op) {
  switch (op) {
    case OpIAdd: return kInteger<Op::Add>;
    case OpISub: return kInteger<Op::Sub>;
    case OpIMul: return kInteger<Op::Mul>;
    case OpUDiv: return kInteger<Op::UDiv>;
    case OpSDiv: return kInteger<Op::SDiv>;
    case OpUMod: return kInteger<Op::URem>;
    case OpSRem: return kInteger<Op::SRem>;
    case OpSMod: return {2, signed_modulo};
    case OpSNegate:
      return {1, [](Emitter& e, const Values& x) {
                return e.binary(Op::Sub, e.constant(e.type_of(x[0]), 0), x[0]);
              }};
    case OpShiftLeftLogical: return kInteger<Op::Shl>;
    case OpShiftRightLogical: return kInteger<Op::LShr>;
    case OpShiftRightArithmetic: return kInteger<Op::AShr>;
    case OpBitwiseAnd:
    case OpLogicalAnd: return kInteger<Op::And>;
    case OpBitwiseOr:
    case OpLogicalOr: return kInteger<Op::Or>;
    case OpBitwiseXor:
    case OpLogicalNotEqual: return kInteger<Op::Xor>;
    case OpLogicalEqual:
      return {2, [](Emitter& e, const Values& x) { return e.logical_not(e.binary(Op::Xor, x[0], x[1])); }};
    case OpNot:
    case OpLogicalNot: return {1, [](Emitter& e, const Values& x) { return bitwise_not(e, x[0]); }};
    case OpBitReverse: return {1, reverse_bits};
    case OpBitFieldInsert: return {4, insert_field};
    case OpBitFieldUExtract: return {3, extract_field<Op::LShr>};
    case OpBitFieldSExtract: return {3, extract_field<Op::AShr>};
    case OpSelect: return {3, [](Emitter& e, const Values& x) { return e.select(x[0], x[1], x[2]); }};
    case OpExpectKHR: return {2, [](Emitter&, const Values& x) { return x[0]; }};

    case OpIEqual:
    case OpPtrEqual: return kInteger<Op::Eq>;
    case OpINotEqual:
    case OpPtrNotEqual: return kInteger<Op::Ne>;
    case OpULessThan: return kInteger<Op::ULt>;
    case OpULessThanEqual: return kInteger<Op::ULe>;
    case OpUGreaterThan: return kInteger<Op::ULt, kSwapped>;
    case OpUGreaterThanEqual: return kInteger<Op::ULe, kSwapped>;
    case OpSLessThan: return kInteger<Op::SLt>;
    case OpSLessThanEqual: return kInteger<Op::SLe>;
    case OpSGreaterThan: return kInteger<Op::SLt, kSwapped>;
    case OpSGreaterThanEqual: return kInteger<Op::SLe, kSwapped>;

    case OpFAdd: return kFloat<Op::FAdd>;
    case OpFSub: return kFloat<Op::FSub>;
    case OpFMul:
    case OpVectorTimesScalar: return kFloat<Op::FMul>;
    case OpFDiv: return kFloat<Op::FDiv>;
    case OpFRem: return {2, float_remainder};
    case OpFMod: return {2, float_modulo};
    case OpFNegate: return {1, negate_float};

    case OpFOrdEqual: return {2, compare<Op::FEq>};
    case OpFUnordNotEqual: return {2, compare<Op::FNe>};
    case OpFOrdNotEqual:
    case OpLessOrGreater: return {2, is_less_or_greater};
    case OpFUnordEqual: return {2, negated<is_less_or_greater>};
    case OpFOrdLessThan: return {2, compare<Op::FLt>};
    case OpFOrdLessThanEqual: return {2, compare<Op::FLe>};
    case OpFOrdGreaterThan: return {2, compare<Op::FLt, kSwapped>};
    case OpFOrdGreaterThanEqual: return {2, compare<Op::FLe, kSwapped>};
    case OpFUnordGreaterThanEqual: return {2, negated<compare<Op::FLt>>};
    case OpFUnordGreaterThan: return {2, negated<compare<Op::FLe>>};
    case OpFUnordLessThanEqual: return {2, negated<compare<Op::FLt, kSwapped>>};
    case OpFUnordLessThan: return {2, negated<compare<Op::FLe, kSwapped>>};
    case OpUnordered: return {2, is_unordered};
    case OpOrdered: return {2, negated<is_unordered>};
    case OpIsNan: return {1, is_nan};
    case OpIsInf: return {1, compare_with_infinity<Op::Eq>};
    case OpIsFinite: return {1, compare_with_infinity<Op::ULt>};
    case OpIsNormal: return {1, is_normal};
    case OpSignBitSet:
      return {1, [](Emitter& e, const Values& x) { return is_negative(e, bits_of(e, x[0])); }};
    default: return {};
  }
}

Value dot_product(Emitter& e, const Values& a, const Values& b) {
  Value sum = e.binary(Op::FMul, e.from_half(a.at(0)), e.from_half(b[0]));
  for (size_t index = 1; index < a.size(); ++index) {
    sum = e.emit(Op::Fma, e.type_of(sum), {e.from_half(a[index]), e.from_half(b[index]), sum});
  }
  return e.to_half_if(e.type_of(a[0]), sum);
}

bool translate_arithmetic(Emitter& e, const Instruction& instruction) {
  if (translate_contraction(e, instruction)) return true;
  if (define_componentwise(e, instruction, find_componentwise(instruction.op))) return true;
  switch (instruction.op) {
    case OpBitCount:
      e.define_each(instruction, instruction.first(1), [&](const Values& x) {
        return e.resize(e.unary(Op::PopCount, x[0]), e.result_scalar(instruction));
      });
      break;
    case OpIAddCarry:
    case OpISubBorrow:
    case OpUMulExtended:
    case OpSMulExtended: translate_extended(e, instruction); break;
    case OpDot: translate_dot(e, instruction); break;
    case OpSDot:
    case OpUDot:
    case OpSUDot:
    case OpSDotAccSat:
    case OpUDotAccSat:
    case OpSUDotAccSat: translate_integer_dot(e, instruction); break;
    case OpAny:
    case OpAll: translate_any_or_all(e, instruction); break;
    case OpAssumeTrueKHR: break;
    default: return false;
  }
  return true;
}

}  // namespace lockstep::frontend::spirv
