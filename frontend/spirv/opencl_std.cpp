#include <spirv/unified1/OpenCL.std.h>

#include <bit>
#include <map>

#include "frontend/spirv/bits.hpp"
#include "frontend/spirv/composite.hpp"
#include "frontend/spirv/conversion.hpp"
#include "frontend/spirv/emitter.hpp"

// The OpenCL.std extended instructions: the short ones inline, the others as calls into the built-in library.

namespace lockstep::frontend::spirv {
namespace {

using namespace OpenCLLIB;
using enum isa::Type;

/// Such as "lgamma_r". The table is made from the instruction set's grammar when the build is configured.
std::string_view library_name(uint32_t entry) {
  static const std::map<uint32_t, std::string_view> names = {
#include "opencl_std_names.inc"
  };
  if (!names.contains(entry)) unsupported("OpenCL.std instruction {}", entry);
  return names.at(entry);
}

template <Op op>
Value integer_op(Emitter& e, const Values& x) {
  return e.emit(op, e.type_of(x[0]), x);
}

template <Op op>
Value float_op(Emitter& e, const Values& x) {
  Values wide;
  for (const Value value : x) wide.push_back(e.from_half(value));
  return e.to_half_if(e.type_of(x[0]), e.emit(op, e.type_of(wide[0]), wide));
}

/// A double holds the product of two halves exactly, and enough of the sum to round it once.
Value fused_multiply_add(Emitter& e, const Values& x) {
  if (e.type_of(x[0]) != I16) return float_op<Op::Fma>(e, x);
  Values wide;
  for (const Value value : x) wide.push_back(convert_float(e, value, F64));
  return convert_float(e, float_op<Op::Fma>(e, wide), I16);
}

template <bool is_of_root>
Value reciprocal(Emitter& e, const Values& x) {
  if (is_of_root && e.type_of(x[0]) == F64) return e.call_library("rsqrt_f64", x, {F64})[0];
  const Value wide = e.from_half(x[0]);
  const Value one = e.emit(Op::SToF, e.type_of(wide), {e.i32(1)});
  return e.to_half_if(e.type_of(x[0]), e.binary(Op::FDiv, one, is_of_root ? e.unary(Op::Sqrt, wide) : wide));
}

template <Rule maximum, Rule minimum>
Value clamp(Emitter& e, const Values& x) {
  return minimum(e, {maximum(e, {x[0], x[1]}), x[2]});
}

template <Rule product>
Value then_add(Emitter& e, const Values& x) {
  return e.binary(Op::Add, product(e, {x[0], x[1]}), x[2]);
}

template <bool is_signed>
Value high_product(Emitter& e, const Values& x) {
  return multiply_high(e, x[0], x[1], is_signed);
}

Value absolute(Emitter& e, const Values& x) {
  return e.binary(Op::SMax, x[0], e.binary(Op::Sub, e.constant(e.type_of(x[0]), 0), x[0]));
}

Value select_bits(Emitter& e, const Values& x) {
  const Value a = bits_of(e, x[0]);
  const Value differences = e.binary(Op::Xor, a, bits_of(e, x[1]));
  const Value changes = e.binary(Op::And, differences, bits_of(e, x[2]));
  return e.reinterpret(e.binary(Op::Xor, a, changes), e.type_of(x[0]));
}

Value upsample(Emitter& e, const Values& x) {
  return repack(e, {x[1], x[0]}, isa::integer_type(2 * byte_size(e.type_of(x[0])))).at(0);
}

Componentwise find_inline(uint32_t entry) {
  switch (entry) {
    case Ceil: return {1, float_op<Op::Ceil>};
    case Floor: return {1, float_op<Op::Floor>};
    case Rint: return {1, float_op<Op::Rint>};
    case Trunc: return {1, float_op<Op::FTrunc>};
    case Fabs: return {1, float_op<Op::FAbs>};
    case Copysign: return {2, [](Emitter& e, const Values& x) { return copy_sign(e, x[0], x[1]); }};
    case Sqrt:
    case Half_sqrt:
    case Native_sqrt: return {1, float_op<Op::Sqrt>};
    case Rsqrt:
    case Half_rsqrt:
    case Native_rsqrt: return {1, reciprocal<true>};
    case Half_recip:
    case Native_recip: return {1, reciprocal<false>};
    case Half_divide:
    case Native_divide: return {2, float_op<Op::FDiv>};
    case Fmin:
    case FMin_common: return {2, float_op<Op::FMin>};
    case Fmax:
    case FMax_common: return {2, float_op<Op::FMax>};
    case FClamp: return {3, clamp<float_op<Op::FMax>, float_op<Op::FMin>>};
    case Fma: return {3, fused_multiply_add};
    case Mad: return {3, float_op<Op::Fma>};

    case SMin: return {2, integer_op<Op::SMin>};
    case UMin: return {2, integer_op<Op::UMin>};
    case SMax: return {2, integer_op<Op::SMax>};
    case UMax: return {2, integer_op<Op::UMax>};
    case SClamp: return {3, clamp<integer_op<Op::SMax>, integer_op<Op::SMin>>};
    case UClamp: return {3, clamp<integer_op<Op::UMax>, integer_op<Op::UMin>>};
    case SAbs: return {1, absolute};
    case UAbs: return {1, [](Emitter&, const Values& x) { return x[0]; }};
    case Clz: return {1, integer_op<Op::LeadingZeros>};
    case Ctz: return {1, [](Emitter& e, const Values& x) { return trailing_zeros(e, x[0]); }};
    case Popcount: return {1, integer_op<Op::PopCount>};
    case Rotate: return {2, integer_op<Op::RotateLeft>};
    case SMul24:
    case UMul24: return {2, integer_op<Op::Mul>};
    case SMad24:
    case UMad24: return {3, then_add<integer_op<Op::Mul>>};
    case SMul_hi: return {2, high_product<true>};
    case UMul_hi: return {2, high_product<false>};
    case SMad_hi: return {3, then_add<high_product<true>>};
    case UMad_hi: return {3, then_add<high_product<false>>};
    case S_Upsample:
    case U_Upsample: return {2, upsample};
    case Bitselect: return {3, select_bits};
    default: return {};
  }
}

std::string overload_name(Emitter& e, uint32_t entry, const Instruction& call) {
  return fmt::format("{}_{}", library_name(entry), library_suffix(e.type_of_id(call[0]).component()));
}

/// A last argument that is a pointer receives a second result, a component at a time.
void call_per_component(Emitter& e, uint32_t entry, const Instruction& call) {
  const std::string name = overload_name(e, entry, call);
  const Type& last = e.type_of_id(call.operands.back());
  uint64_t component = 0;
  e.define_each(call, call.operands, [&](Values x) {
    if (last.kind == Type::Pointer)
      x.back() = e.offset(x.back(), e.i64(component++ * last.pointee().component().size));
    return e.call_library(name, std::move(x), {e.result_scalar(call)})[0];
  });
}

void call_on_vectors(Emitter& e, uint32_t entry, const Instruction& call) {
  const std::string name = fmt::format("{}x{}", overload_name(e, entry, call), e.values(call[0]).size());
  e.define(call, e.call_library(name, concatenate(e, call.operands), e.result_type(call).scalar_types()));
}

/// Where the elements of a vload or vstore start. The aligned forms leave room for a fourth after three.
Pointer first_element(Emitter& e, Id offset, Id base, uint64_t count, bool is_aligned) {
  const uint64_t stride = (is_aligned ? std::bit_ceil(count) : count) * e.type_of_id(base).pointee().size;
  const Pointer first = e.element(e.pointer(base), e.integer(offset, I64), stride);
  e.note_alignment(first, is_aligned ? stride : e.type_of_id(base).pointee().size);
  return first;
}

void load_vector(Emitter& e, uint32_t entry, const Instruction& call) {
  const Type& stored = e.type_of_id(call[1]).pointee();
  const std::vector<isa::Type> types = e.result_type(call).scalar_types();
  const Pointer first = first_element(e, call[0], call[1], types.size(), entry == Vloada_halfn);
  Values result;
  for (const isa::Type type : types) {
    const Value value = e.read(entry == Vloadn ? type : I16, e.offset(first, result.size() * stored.size));
    result.push_back(convert_float(e, value, type));
  }
  e.define(call, result);
}

void store_vector(Emitter& e, uint32_t entry, const Instruction& call) {
  const Type& stored = e.type_of_id(call[2]).pointee();
  const Values& data = e.values(call[0]);
  const Pointer first =
      first_element(e, call[1], call[2], data.size(), entry == Vstorea_halfn || entry == Vstorea_halfn_r);
  const auto mode = call.size() > 3 ? static_cast<spv::FPRoundingMode>(call[3]) : spv::FPRoundingMode::RTE;
  for (size_t index = 0; index < data.size(); ++index) {
    const Value value = entry == Vstoren ? data[index] : convert_float(e, data[index], I16, mode);
    e.write(e.offset(first, index * stored.size), value);
  }
}

void shuffle(Emitter& e, const Instruction& call, size_t source_count) {
  const Values choices = concatenate(e, call.first(source_count));
  e.define_each(call, call.first(source_count + 1).last(1), [&](const Values& x) {
    return pick(e, choices, e.with_constant(Op::And, x[0], choices.size() - 1));
  });
}

void select(Emitter& e, const Instruction& call) {
  const bool is_vector = e.result_type(call).kind == Type::Vector;
  e.define_each(call, call.first(3), [&](const Values& x) {
    return e.select(is_vector ? is_negative(e, x[2]) : e.with_constant(Op::Ne, x[2], 0), x[1], x[0]);
  });
}

void print(Emitter& e, const Instruction& call) {
  if (e.type_of_id(call[0]).kind != Type::Pointer) invalid("the format of a printf is not a pointer");
  Values operands;
  for (const Id argument : call.operands) {
    const bool is_float = e.type_of_id(argument).component().kind == Type::Float;
    for (const Value value : e.values(argument)) {
      const Value number = is_float ? convert_float(e, value, F64) : value;
      operands.push_back(bit_width(e.type_of(number)) == 64 ? bits_of(e, number) : e.resize(number, I64));
    }
    e.unit.charge(e.values(argument).size());
  }
  const Value status = e.emit(Op::Host, I64, std::move(operands), encode(isa::Service::Print));
  e.define(call, {e.resize(status, e.result_scalar(call))});
}

}  // namespace

bool translate_opencl_std(Emitter& e, const Instruction& instruction) {
  if (instruction.op != OpExtInst) return false;
  const uint32_t entry = instruction[1];
  Instruction call = instruction;
  call.operands = instruction.from(2);
  if (define_componentwise(e, call, find_inline(entry))) return true;
  switch (entry) {
    case Cross:
    case Distance:
    case Length:
    case Normalize:
    case Fast_distance:
    case Fast_length:
    case Fast_normalize: call_on_vectors(e, entry, call); break;
    case Vloadn:
    case Vload_half:
    case Vload_halfn:
    case Vloada_halfn: load_vector(e, entry, call); break;
    case Vstoren:
    case Vstore_half:
    case Vstore_half_r:
    case Vstore_halfn:
    case Vstore_halfn_r:
    case Vstorea_halfn:
    case Vstorea_halfn_r: store_vector(e, entry, call); break;
    case Shuffle: shuffle(e, call, 1); break;
    case Shuffle2: shuffle(e, call, 2); break;
    case Select: select(e, call); break;
    case Printf: print(e, call); break;
    case Prefetch: break;
    default: call_per_component(e, entry, call);
  }
  return true;
}

}  // namespace lockstep::frontend::spirv
