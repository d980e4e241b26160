#include "frontend/spirv/odd_widths.hpp"

#include <spirv/unified1/OpenCL.std.h>

#include <algorithm>
#include <bit>

#include "frontend/spirv/bits.hpp"

// An integer whose width is not 8, 16, 32 or 64 is held zero-extended in the next of those. Signed operations
// extend its sign first, and every result is cut back to its width.

namespace lockstep::frontend::spirv {
namespace {

using enum isa::Type;

bool is_odd(const Type& type) { return type.component().odd_width != 0; }

unsigned width_of(const Type& type) {
  return is_odd(type) ? type.component().odd_width : bit_width(type.component().scalar);
}

Value cut(Emitter& e, Value value, const Type& type) {
  return is_odd(type) ? e.with_constant(Op::And, value, (uint64_t{1} << width_of(type)) - 1) : value;
}

Value extend_sign(Emitter& e, Value value, const Type& type) {
  if (!is_odd(type)) return value;
  const unsigned spare = bit_width(e.type_of(value)) - width_of(type);
  return e.with_constant(Op::AShr, e.with_constant(Op::Shl, value, spare), spare);
}

bool is_signed(spv::Op op) {
  return op == OpSDiv || op == OpSRem || op == OpSMod || op == OpShiftRightArithmetic || op == OpSLessThan ||
         op == OpSLessThanEqual || op == OpSGreaterThan || op == OpSGreaterThanEqual || op == OpSConvert ||
         op == OpConvertSToF || op == OpConvertFToS;
}

void define_cut(Emitter& e, const Instruction& instruction, Words operands, bool has_signs,
                const std::function<Value(const Values&)>& make) {
  e.define_each(instruction, operands, [&](Values x) {
    for (size_t index = 0; has_signs && index < x.size(); ++index)
      x[index] = extend_sign(e, x[index], e.type_of_id(operands[index]));
    return cut(e, make(x), e.result_type(instruction));
  });
}

void translate_conversion_of_width(Emitter& e, const Instruction& instruction) {
  const bool has_sign = is_signed(instruction.op);
  const isa::Type to = e.result_scalar(instruction);
  define_cut(e, instruction, instruction.first(1), has_sign, [&](const Values& x) {
    Value value = x[0];
    if (instruction.op == OpConvertSToF)
      return e.to_half_if(to, e.emit(Op::SToF, to == I16 ? F32 : to, {e.resize(value, I64, true)}));
    if (instruction.op == OpConvertFToS || instruction.op == OpConvertFToU)
      value = e.emit(has_sign ? Op::FToS : Op::FToU, I64, {e.from_half(value)});
    return e.resize(instruction.op == OpConvertPtrToU ? bits_of(e, value) : value, to, has_sign);
  });
}

/// Those that LLVM's integer intrinsics become.
void translate_function(Emitter& e, const Instruction& instruction) {
  using namespace OpenCLLIB;
  const uint32_t entry = instruction[1];
  const unsigned width = width_of(e.result_type(instruction));
  const unsigned spare = bit_width(e.result_scalar(instruction)) - width;
  const bool has_signs = entry == SMin || entry == SMax || entry == SAbs;
  define_cut(e, instruction, instruction.from(2), has_signs, [&](const Values& x) {
    const Value first = x.at(0);
    switch (entry) {
      case SMin: return e.binary(Op::SMin, first, x.back());
      case SMax: return e.binary(Op::SMax, first, x.back());
      case UMin: return e.binary(Op::UMin, first, x.back());
      case UMax: return e.binary(Op::UMax, first, x.back());
      case SAbs: return e.binary(Op::SMax, first, e.with_constant(Op::Mul, first, -1));
      case Popcount: return e.unary(Op::PopCount, first);
      case Clz: return e.with_constant(Op::Sub, e.unary(Op::LeadingZeros, first), spare);
      case Ctz: return e.with_constant(Op::UMin, trailing_zeros(e, first), width);
      default: unsupported("OpenCL.std instruction {} on an integer of {} bits", entry, width);
    }
  });
}

/// The components of a vector lie bit to bit, those of bools too.
void translate_bitcast(Emitter& e, const Instruction& instruction) {
  const Type& from = e.type_of_id(instruction[0]);
  const Type& to = e.result_type(instruction);
  const uint64_t total = from.scalar_count * width_of(from);
  if (total != to.scalar_count * width_of(to))
    invalid("OpBitcast %{} changes the number of bits", instruction.result);
  if (total > 64) unsupported("an OpBitcast of more than 64 bits in integers of an odd width");
  Value whole = e.i64(0);
  unsigned position = 0;
  for (const Value part : e.values(instruction[0])) {
    const Value bits = e.resize(e.type_of(part) == Bool ? part : bits_of(e, part), I64);
    whole = e.binary(Op::Or, whole, e.with_constant(Op::Shl, bits, position));
    position += width_of(from);
  }
  const isa::Type scalar = e.result_scalar(instruction);
  Values parts;
  for (position = 0; position < total; position += width_of(to)) {
    const Value rest = e.with_constant(Op::LShr, whole, position);
    parts.push_back(
        scalar == Bool
            ? e.with_constant(Op::Ne, e.with_constant(Op::And, rest, 1), 0)
            : e.reinterpret(cut(e, e.resize(rest, isa::integer_type(byte_size(scalar))), to), scalar));
  }
  e.define(instruction, parts);
}

/// An access touches only the bytes that hold the integer's bits, since the next may belong to something
/// else.
void for_each_piece(const Type& type, const std::function<void(isa::Type, unsigned offset)>& visit) {
  if (!type.is_scalar()) unsupported("a vector of {}-bit integers in memory", width_of(type));
  const unsigned bytes = (type.odd_width + 7) / 8;
  for (unsigned offset = 0; offset < bytes; offset += std::bit_floor(bytes - offset))
    visit(isa::integer_type(std::bit_floor(bytes - offset)), offset);
}

void translate_load(Emitter& e, const Instruction& instruction) {
  const Type& type = e.result_type(instruction);
  const Pointer source = e.pointer(instruction[0]);
  Value whole = e.constant(e.result_scalar(instruction), 0);
  for_each_piece(type, [&](isa::Type piece, unsigned offset) {
    const Value part = e.resize(e.read(piece, e.offset(source, offset)), type.scalar);
    whole = e.binary(Op::Or, whole, e.with_constant(Op::Shl, part, 8 * offset));
  });
  e.define(instruction, {cut(e, whole, type)});
}

void translate_store(Emitter& e, const Instruction& instruction) {
  const Pointer target = e.pointer(instruction[0]);
  for_each_piece(e.type_of_id(instruction[1]), [&](isa::Type piece, unsigned offset) {
    const Value part = e.resize(e.with_constant(Op::LShr, e.scalar(instruction[1]), 8 * offset), piece);
    e.write(e.offset(target, offset), part);
  });
}

bool translate_operation(Emitter& e, const Instruction& instruction, bool gives_odd) {
  const Componentwise operation = find_componentwise(instruction.op);
  if (operation.rule == nullptr || !(gives_odd || is_odd(e.type_of_id(instruction[0])))) return false;
  define_cut(e, instruction, instruction.first(operation.arity), is_signed(instruction.op),
             [&](const Values& x) {
               const Value result = operation.rule(e, x);
               if (instruction.op != OpBitReverse) return result;
               return e.with_constant(Op::LShr, result,
                                      bit_width(e.type_of(result)) - width_of(e.result_type(instruction)));
             });
  return true;
}

}  // namespace

bool translate_odd_width(Emitter& e, const Instruction& instruction) {
  if (!e.unit.types.has_odd_widths()) return false;
  const bool gives_odd = instruction.type != 0 && is_odd(e.result_type(instruction));
  const auto takes_odd = [&](size_t operand) { return is_odd(e.type_of_id(instruction[operand])); };
  const auto if_so = [&](bool applies, void (*translate)(Emitter&, const Instruction&)) {
    if (applies) translate(e, instruction);
    return applies;
  };
  switch (instruction.op) {
    case OpLoad: return if_so(gives_odd, translate_load);
    case OpStore: return if_so(takes_odd(1), translate_store);
    case OpBitcast: return if_so(gives_odd || takes_odd(0), translate_bitcast);
    case OpExtInst: return if_so(gives_odd, translate_function);
    case OpUConvert:
    case OpSConvert:
    case OpConvertSToF:
    case OpConvertFToS:
    case OpConvertFToU:
    case OpConvertPtrToU: return if_so(gives_odd || takes_odd(0), translate_conversion_of_width);
    default: return translate_operation(e, instruction, gives_odd);
  }
}

}  // namespace lockstep::frontend::spirv
