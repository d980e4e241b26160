#include <bit>

#include "frontend/spirv/bits.hpp"
#include "frontend/spirv/shader/shader.hpp"

namespace lockstep::frontend::spirv {
namespace {

using enum isa::Type;

/// What would be a subnormal half becomes zero.
Value quantize(Emitter& e, const Values& x) {
  const Value rounded = e.from_half(e.to_half_if(I16, x[0]));
  const Value least_normal = e.constant(F32, std::bit_cast<uint32_t>(0x1p-14F));
  const Value is_small = e.binary(Op::FLt, e.unary(Op::FAbs, rounded), least_normal);
  return e.select(is_small, copy_sign(e, e.constant(F32, 0), x[0]), rounded);
}

void translate_array_length(Emitter& e, const Instruction& instruction) {
  const Type::Member array = e.type_of_id(instruction[0]).pointee().member(instruction[1]);
  const Value start = e.offset(e.pointer(instruction[0]), array.offset).address;
  const Value length = e.with_constant(Op::UDiv, e.emit(Op::Remaining, I64, {start}), array.type->stride);
  e.define(instruction, {e.resize(length, e.result_scalar(instruction))});
}

/// The two sides may have different layouts, and the gaps in one may belong to something else.
void translate_copy(Emitter& e, const Instruction& instruction) {
  const Type& type = e.type_of_id(instruction[1]).pointee();
  e.write(e.pointer(instruction[0]), type, e.read(type, e.pointer(instruction[1])));
}

/// An image has one level, so a level of detail changes nothing. Offsets would.
void check_image_operands(const Instruction& instruction, size_t index) {
  using enum spv::ImageOperandsMask;
  const auto offsets = static_cast<uint32_t>(ConstOffset | Offset | ConstOffsets | Offsets);
  if (instruction.size() > index && (instruction[index] & offsets) != 0)
    unsupported("{} with an offset", instruction.name());
}

}  // namespace

bool is_descriptor_array(const Unit& unit, const Type& pointer) {
  const Type& type = pointer.pointee();
  if (!unit.module.is_shader || type.kind != Type::Array) return false;
  const auto storage = static_cast<spv::StorageClass>(unit.module.definition(pointer.id)[0]);
  return (storage == spv::StorageClass::StorageBuffer || storage == spv::StorageClass::Uniform) &&
         (unit.module.has_decoration(type.element->id, spv::Decoration::Block) ||
          unit.module.has_decoration(type.element->id, spv::Decoration::BufferBlock));
}

bool translate_shader_statement(Emitter& e, const Instruction& instruction) {
  if (!e.unit.module.is_shader) return false;
  switch (instruction.op) {
    case OpQuantizeToF16: return define_componentwise(e, instruction, {1, quantize});
    case OpArrayLength: translate_array_length(e, instruction); return true;
    case OpCopyMemory: translate_copy(e, instruction); return true;
    case OpImageQueryLevels:
      e.define(instruction, {e.constant(e.result_scalar(instruction), 1)});
      return true;
    case OpImageRead:
    case OpImageFetch: check_image_operands(instruction, 2); return false;
    case OpImageWrite: check_image_operands(instruction, 3); return false;
    case OpImageSampleExplicitLod: unsupported("sampling a texture in a shader ({})", instruction.name());
    default: return translate_glsl_std(e, instruction) || translate_matrix(e, instruction);
  }
}

}  // namespace lockstep::frontend::spirv
