#include "frontend/spirv/conversion.hpp"

#include <array>

#include "frontend/spirv/bits.hpp"
#include "frontend/spirv/newer.hpp"

namespace lockstep::frontend::spirv {
namespace {

using enum isa::Type;
using Rounding = spv::FPRoundingMode;

constexpr std::array kModes = {"rte", "rtz", "rtp", "rtn"};

/// `kind` is 's', 'u' or 'f'.
Value call_conversion(Emitter& e, char kind, Value value, isa::Type to, Rounding mode) {
  if (mode > Rounding::RTN) invalid("there is no rounding mode {}", static_cast<uint32_t>(mode));
  const std::string name = fmt::format("convert_{}{}_f{}_{}", kind, bit_width(e.type_of(value)),
                                       bit_width(to), kModes[static_cast<size_t>(mode)]);
  return e.call_library(name, {value}, {to})[0];
}

/// Converts to the nearest value that the result's type has.
Value saturate(Emitter& e, Value value, bool from_signed, isa::Type to, bool to_signed) {
  const isa::Type from = e.type_of(value);
  const uint64_t highest = to_signed ? signed_max(to) : all_ones(to);
  if (highest < (from_signed ? signed_max(from) : all_ones(from))) {
    value = e.with_constant(from_signed ? Op::SMin : Op::UMin, value, highest);
  }
  if (from_signed && (!to_signed || bit_width(to) < bit_width(from))) {
    value = e.with_constant(Op::SMax, value, to_signed ? signed_min(to) : 0);
  }
  return e.resize(value, to, from_signed);
}

Value float_to_integer(Emitter& e, Value value, isa::Type to, bool is_signed, Rounding mode, bool saturates) {
  value = e.from_half(value);
  if (mode != Rounding::RTZ) {
    value = e.unary(mode == Rounding::RTE ? Op::Rint : mode == Rounding::RTP ? Op::Ceil : Op::Floor, value);
  }
  if (bit_width(to) >= 32) return e.emit(is_signed ? Op::FToS : Op::FToU, to, {value});
  const Value word = e.emit(Op::FToS, I32, {value});
  return saturates ? saturate(e, word, true, to, is_signed) : e.resize(word, to);
}

Value integer_to_float(Emitter& e, Value value, bool is_signed, isa::Type to, Rounding mode) {
  const unsigned bits = bit_width(e.type_of(value));
  if (bits < 32) {
    value = e.resize(value, I32, is_signed);
    is_signed = true;
  }
  const bool is_exact = bits < bit_width(to);
  if (mode != Rounding::RTE && !is_exact) return call_conversion(e, is_signed ? 's' : 'u', value, to, mode);
  // An integer that a float cannot hold is past the largest half anyway, so nothing is rounded twice.
  return e.to_half_if(to, e.emit(is_signed ? Op::SToF : Op::UToF, to == I16 ? F32 : to, {value}));
}

/// A bfloat16 is the upper half of a float.
Value from_bfloat16(Emitter& e, const Values& x) {
  return e.reinterpret(e.with_constant(Op::Shl, e.resize(x[0], I32), 16), F32);
}

Value to_bfloat16(Emitter& e, const Values& x) {
  const Value bits = bits_of(e, x[0]);
  const Value is_odd = e.with_constant(Op::And, e.with_constant(Op::LShr, bits, 16), 1);
  const Value rounded = e.binary(Op::Add, bits, e.with_constant(Op::Add, is_odd, 0x7FFF));
  const Value quiet_nan = e.with_constant(Op::Or, bits, 0x0040'0000);
  return e.resize(e.with_constant(Op::LShr, e.select(e.binary(Op::FNe, x[0], x[0]), quiet_nan, rounded), 16),
                  I16);
}

Value convert(Emitter& e, const Instruction& instruction, Value value) {
  const Module& module = e.unit.module;
  const isa::Type to = e.result_scalar(instruction);
  const bool saturates = module.has_decoration(instruction.result, spv::Decoration::SaturatedConversion);
  const auto rounding = [&](Rounding fallback) {
    const auto asked = module.decoration_value(instruction.result, spv::Decoration::FPRoundingMode);
    return asked ? static_cast<Rounding>(*asked) : fallback;
  };
  switch (instruction.op) {
    case OpConvertFToU: return float_to_integer(e, value, to, false, rounding(Rounding::RTZ), saturates);
    case OpConvertFToS: return float_to_integer(e, value, to, true, rounding(Rounding::RTZ), saturates);
    case OpConvertUToF: return integer_to_float(e, value, false, to, rounding(Rounding::RTE));
    case OpConvertSToF: return integer_to_float(e, value, true, to, rounding(Rounding::RTE));
    case OpFConvert: return convert_float(e, value, to, rounding(Rounding::RTE));
    case OpUConvert: return saturates ? saturate(e, value, false, to, false) : e.resize(value, to);
    case OpSConvert: return saturates ? saturate(e, value, true, to, true) : e.resize(value, to, true);
    case OpSatConvertSToU: return saturate(e, value, true, to, false);
    case OpSatConvertUToS: return saturate(e, value, false, to, true);
    case OpConvertPtrToU: return e.resize(bits_of(e, value), to);
    default: return e.reinterpret(e.resize(value, I64), Ptr);
  }
}

}  // namespace

Value convert_float(Emitter& e, Value value, isa::Type to, spv::FPRoundingMode mode) {
  if (e.type_of(value) == to) return value;
  value = e.from_half(value);
  const isa::Type from = e.type_of(value);
  if (from == to) return value;
  const bool is_one_operation = to == F64 || (mode == Rounding::RTE && (from == F32 || to == F32));
  if (!is_one_operation) return call_conversion(e, 'f', value, to, mode);
  return e.emit(to == I16 ? Op::FloatToHalf : Op::FConvert, to, {value});
}

bool translate_conversion(Emitter& e, const Instruction& instruction) {
  if (instruction.op == newer::OpConvertFToBF16)
    return define_componentwise(e, instruction, {1, to_bfloat16});
  if (instruction.op == newer::OpConvertBF16ToF)
    return define_componentwise(e, instruction, {1, from_bfloat16});
  switch (instruction.op) {
    case OpConvertFToU:
    case OpConvertFToS:
    case OpConvertUToF:
    case OpConvertSToF:
    case OpFConvert:
    case OpUConvert:
    case OpSConvert:
    case OpSatConvertSToU:
    case OpSatConvertUToS:
    case OpConvertPtrToU:
    case OpConvertUToPtr:
      e.define_each(instruction, instruction.first(1),
                    [&](const Values& x) { return convert(e, instruction, x[0]); });
      return true;
    case OpBitcast:
      e.define(instruction, repack(e, e.values(instruction[0]), e.result_scalar(instruction)));
      return true;
    default: return false;
  }
}

}  // namespace lockstep::frontend::spirv
