#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/OpenCL.std.h>

#include <bit>
#include <map>

#include "frontend/spirv/arithmetic.hpp"
#include "frontend/spirv/bits.hpp"
#include "frontend/spirv/shader/shader.hpp"

// The GLSL.std.450 extended instructions. Most mean the same as one of OpenCL.std, and are translated as
// that.

namespace lockstep::frontend::spirv {
namespace {

using enum isa::Type;
namespace cl = OpenCLLIB;

std::optional<cl::Entrypoints> opencl_twin(uint32_t entry) {
  // clang-format off
  static const std::map<uint32_t, cl::Entrypoints> twins = {
      // Round may take either way at a half. GPUs take the even one.
      {GLSLstd450Round, cl::Rint}, {GLSLstd450RoundEven, cl::Rint}, {GLSLstd450Trunc, cl::Trunc},
      {GLSLstd450Floor, cl::Floor}, {GLSLstd450Ceil, cl::Ceil},
      {GLSLstd450FAbs, cl::Fabs}, {GLSLstd450SAbs, cl::SAbs}, {GLSLstd450FSign, cl::Sign},
      {GLSLstd450Radians, cl::Radians}, {GLSLstd450Degrees, cl::Degrees},
      {GLSLstd450Sin, cl::Sin}, {GLSLstd450Cos, cl::Cos}, {GLSLstd450Tan, cl::Tan},
      {GLSLstd450Asin, cl::Asin}, {GLSLstd450Acos, cl::Acos}, {GLSLstd450Atan, cl::Atan},
      {GLSLstd450Sinh, cl::Sinh}, {GLSLstd450Cosh, cl::Cosh}, {GLSLstd450Tanh, cl::Tanh},
      {GLSLstd450Asinh, cl::Asinh}, {GLSLstd450Acosh, cl::Acosh}, {GLSLstd450Atanh, cl::Atanh},
      {GLSLstd450Atan2, cl::Atan2}, {GLSLstd450Pow, cl::Pow},
      {GLSLstd450Exp, cl::Exp}, {GLSLstd450Log, cl::Log},
      {GLSLstd450Exp2, cl::Exp2}, {GLSLstd450Log2, cl::Log2},
      {GLSLstd450Sqrt, cl::Sqrt}, {GLSLstd450InverseSqrt, cl::Rsqrt}, {GLSLstd450Fma, cl::Fma},
      {GLSLstd450FMin, cl::Fmin}, {GLSLstd450FMax, cl::Fmax}, {GLSLstd450FClamp, cl::FClamp},
      {GLSLstd450NMin, cl::Fmin}, {GLSLstd450NMax, cl::Fmax}, {GLSLstd450NClamp, cl::FClamp},
      {GLSLstd450UMin, cl::UMin}, {GLSLstd450UMax, cl::UMax}, {GLSLstd450UClamp, cl::UClamp},
      {GLSLstd450SMin, cl::SMin}, {GLSLstd450SMax, cl::SMax}, {GLSLstd450SClamp, cl::SClamp},
      {GLSLstd450Step, cl::Step}, {GLSLstd450SmoothStep, cl::Smoothstep}, {GLSLstd450Cross, cl::Cross},
      // Vulkan defines these by their plain formulas, with no care for overflow.
      {GLSLstd450Length, cl::Fast_length}, {GLSLstd450Distance, cl::Fast_distance},
      {GLSLstd450Normalize, cl::Fast_normalize},
  };
  // clang-format on
  return twins.contains(entry) ? std::optional(twins.at(entry)) : std::nullopt;
}

/// A float or a double, whichever `like` is.
Value real(Emitter& e, Value like, double number) {
  return e.type_of(like) == F64 ? e.constant(F64, std::bit_cast<uint64_t>(number))
                                : e.constant(F32, std::bit_cast<uint32_t>(static_cast<float>(number)));
}

Value multiply_add(Emitter& e, Value a, Value b, Value c) { return e.emit(Op::Fma, e.type_of(a), {a, b, c}); }

Values widened(Emitter& e, Values values) {
  for (Value& value : values) value = e.from_half(value);
  return values;
}

/// Lets a rule for floats and doubles serve for halves.
template <Rule rule>
Value any_float(Emitter& e, const Values& x) {
  return e.to_half_if(e.type_of(x[0]), rule(e, widened(e, x)));
}

Value fraction(Emitter& e, const Values& x) { return e.binary(Op::FSub, x[0], e.unary(Op::Floor, x[0])); }

/// Unlike OpenCL's, this is exact at both ends.
Value mix(Emitter& e, const Values& x) {
  const Value rest = e.binary(Op::FSub, real(e, x[2], 1), x[2]);
  return multiply_add(e, x[1], x[2], e.binary(Op::FMul, x[0], rest));
}

Value integer_sign(Emitter& e, const Values& x) {
  return e.with_constant(Op::SMin, e.with_constant(Op::SMax, x[0], ~uint64_t{0}), 1);
}

Value scale(Emitter& e, const Values& x) {
  const isa::Type type = e.type_of(x[0]);
  const Value exponent =
      e.type_of(x[1]) == I64
          ? e.with_constant(Op::SMin, e.with_constant(Op::SMax, x[1], INT32_MIN), INT32_MAX)
          : x[1];
  return e.call_library(fmt::format("ldexp_f{}", bit_width(type)), {x[0], e.resize(exponent, I32, true)},
                        {type})[0];
}

// These three give -1 if there is no such bit.

Value lowest_bit(Emitter& e, const Values& x) {
  const Value position = trailing_zeros(e, x[0]);
  return e.select(e.with_constant(Op::Eq, x[0], 0), e.constant(e.type_of(x[0]), ~uint64_t{0}), position);
}

Value highest_bit(Emitter& e, const Values& x) {
  const isa::Type type = e.type_of(x[0]);
  return e.binary(Op::Sub, e.constant(type, bit_width(type) - 1), e.unary(Op::LeadingZeros, x[0]));
}

Value highest_bit_unlike_sign(Emitter& e, const Values& x) {
  const Value signs = e.with_constant(Op::AShr, x[0], bit_width(e.type_of(x[0])) - 1);
  return highest_bit(e, {e.binary(Op::Xor, x[0], signs)});
}

Componentwise find_componentwise(uint32_t entry) {
  switch (entry) {
    case GLSLstd450Fract: return {1, any_float<fraction>};
    case GLSLstd450FMix: return {3, any_float<mix>};
    case GLSLstd450SSign: return {1, integer_sign};
    case GLSLstd450Ldexp: return {2, scale};
    case GLSLstd450FindILsb: return {1, lowest_bit};
    case GLSLstd450FindUMsb: return {1, highest_bit};
    case GLSLstd450FindSMsb: return {1, highest_bit_unlike_sign};
    default: return {};
  }
}

/// modf and frexp. The second part goes to a pointer if there is one, and otherwise follows the first.
void split(Emitter& e, const Instruction& call, bool is_frexp) {
  const bool has_pointer = call.size() > 1;
  const Type& second = has_pointer ? e.type_of_id(call[1]).pointee() : *e.result_type(call).member(1).type;
  Values firsts;
  Values seconds;
  for (const Value value : e.values(call[0])) {
    const isa::Type type = e.type_of(value);
    const Pointer part = e.new_variable(sizeof(double), alignof(double));
    const std::string name = fmt::format("{}_f{}", is_frexp ? "frexp" : "modf", bit_width(type));
    firsts.push_back(e.call_library(name, {value, part.address}, {type})[0]);
    seconds.push_back(is_frexp ? e.resize(e.read(I32, part), second.component().scalar, true)
                               : e.read(type, part));
  }
  if (has_pointer) {
    e.write(e.pointer(call[1]), second, seconds);
  } else {
    firsts.insert(firsts.end(), seconds.begin(), seconds.end());
  }
  e.define(call, std::move(firsts));
}

/// Floats from 0 or -1 to 1, as integers of one type.
struct Normalized {
  isa::Type type;
  bool is_signed;

  double most() const { return static_cast<double>(is_signed ? signed_max(type) : all_ones(type)); }

  Values pack(Emitter& e, Values values) const {
    for (Value& x : values) {
      const Value limited =
          e.binary(Op::FMin, e.binary(Op::FMax, x, real(e, x, is_signed ? -1 : 0)), real(e, x, 1));
      const Value rounded = e.unary(Op::Rint, e.binary(Op::FMul, limited, real(e, x, most())));
      x = e.resize(e.emit(Op::FToS, I32, {rounded}), type);
    }
    return repack(e, values, I32);
  }

  Values unpack(Emitter& e, const Values& word) const {
    Values values = repack(e, word, type);
    for (Value& x : values) {
      x = e.emit(Op::SToF, F32, {e.resize(x, I32, is_signed)});
      x = e.binary(Op::FDiv, x, real(e, x, most()));
      if (is_signed) x = e.binary(Op::FMax, x, real(e, x, -1));
    }
    return values;
  }
};

Values pack_halves(Emitter& e, Values values) {
  for (Value& value : values) value = e.to_half_if(I16, value);
  return repack(e, values, I32);
}

Values face_forward(Emitter& e, Values normal, const Values& incident, const Values& reference) {
  const Value cosine = dot_product(e, reference, incident);
  const Value faces = e.binary(Op::FLt, cosine, real(e, cosine, 0));
  for (Value& n : normal) n = e.select(faces, n, e.unary(Op::FNeg, n));
  return normal;
}

Values reflect(Emitter& e, Values incident, const Values& normal) {
  const Value cosine = dot_product(e, normal, incident);
  const Value factor = e.binary(Op::FMul, cosine, real(e, cosine, -2));
  for (size_t index = 0; index < incident.size(); ++index)
    incident[index] = multiply_add(e, factor, normal[index], incident[index]);
  return incident;
}

Values refract(Emitter& e, Values incident, const Values& normal, Value eta) {
  const Value cosine = dot_product(e, normal, incident);
  const Value zero = real(e, cosine, 0);
  const Value one = real(e, cosine, 1);
  if (e.type_of(eta) != e.type_of(one)) eta = e.emit(Op::FConvert, e.type_of(one), {eta});
  const Value sine_squared = multiply_add(e, e.unary(Op::FNeg, cosine), cosine, one);
  const Value k = multiply_add(e, e.unary(Op::FNeg, e.binary(Op::FMul, eta, eta)), sine_squared, one);
  const Value factor = e.unary(Op::FNeg, multiply_add(e, eta, cosine, e.unary(Op::Sqrt, k)));
  const Value is_reflected = e.binary(Op::FLt, k, zero);
  for (size_t index = 0; index < incident.size(); ++index) {
    const Value bent = multiply_add(e, factor, normal[index], e.binary(Op::FMul, eta, incident[index]));
    incident[index] = e.select(is_reflected, zero, bent);
  }
  return incident;
}

Values geometric(Emitter& e, uint32_t entry, const Instruction& call) {
  const size_t count = e.result_type(call).scalar_count;
  const auto vector = [&](size_t index) { return widened(e, e.values(call[index], count)); };
  const Values first = vector(0);
  const Values second = vector(1);
  Values result = entry == GLSLstd450Reflect   ? reflect(e, first, second)
                  : entry == GLSLstd450Refract ? refract(e, first, second, e.from_half(e.scalar(call[2])))
                                               : face_forward(e, first, second, vector(2));
  for (Value& value : result) value = e.to_half_if(e.result_scalar(call), value);
  return result;
}

/// The instructions whose result has another shape than their operands, or depends on whole vectors.
Values whole_result(Emitter& e, uint32_t entry, const Instruction& call) {
  const Values& x = e.values(call[0]);
  switch (entry) {
    case GLSLstd450PackSnorm4x8: return Normalized{I8, true}.pack(e, x);
    case GLSLstd450PackUnorm4x8: return Normalized{I8, false}.pack(e, x);
    case GLSLstd450PackSnorm2x16: return Normalized{I16, true}.pack(e, x);
    case GLSLstd450PackUnorm2x16: return Normalized{I16, false}.pack(e, x);
    case GLSLstd450PackHalf2x16: return pack_halves(e, x);
    case GLSLstd450PackDouble2x32: return repack(e, x, F64);
    case GLSLstd450UnpackSnorm4x8: return Normalized{I8, true}.unpack(e, x);
    case GLSLstd450UnpackUnorm4x8: return Normalized{I8, false}.unpack(e, x);
    case GLSLstd450UnpackSnorm2x16: return Normalized{I16, true}.unpack(e, x);
    case GLSLstd450UnpackUnorm2x16: return Normalized{I16, false}.unpack(e, x);
    case GLSLstd450UnpackHalf2x16: return widened(e, repack(e, x, I16));
    case GLSLstd450UnpackDouble2x32: return repack(e, x, I32);
    case GLSLstd450Determinant: return {determinant(e, x, e.type_of_id(call[0]).count)};
    case GLSLstd450MatrixInverse: return inverse(e, x, e.type_of_id(call[0]).count);
    case GLSLstd450FaceForward:
    case GLSLstd450Reflect:
    case GLSLstd450Refract: return geometric(e, entry, call);
    default: unsupported("GLSL.std.450 instruction {}", entry);
  }
}

}  // namespace

bool translate_glsl_std(Emitter& e, const Instruction& instruction) {
  if (instruction.op != OpExtInst) return false;
  const uint32_t entry = instruction[1];
  Instruction call = instruction;
  if (const auto twin = opencl_twin(entry)) {
    std::vector<uint32_t> operands(instruction.operands.begin(), instruction.operands.end());
    operands[1] = *twin;
    call.operands = operands;
    return translate_opencl_std(e, call);
  }
  call.operands = instruction.from(2);
  if (define_componentwise(e, call, find_componentwise(entry))) return true;
  switch (entry) {
    case GLSLstd450Modf:
    case GLSLstd450ModfStruct: split(e, call, false); break;
    case GLSLstd450Frexp:
    case GLSLstd450FrexpStruct: split(e, call, true); break;
    default: e.define(call, whole_result(e, entry, call));
  }
  return true;
}

}  // namespace lockstep::frontend::spirv
