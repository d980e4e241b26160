#include "frontend/spirv/types.hpp"

#include <algorithm>
#include <bit>

#include "frontend/library/image_layout.h"
#include "frontend/spirv/limits.hpp"

namespace lockstep::frontend::spirv {
namespace {

Type make_scalar(Type::Kind kind, isa::Type scalar) {
  const unsigned size = isa::byte_size(scalar);
  return {.kind = kind, .scalar = scalar, .size = size, .alignment = size, .scalar_count = 1};
}

Type make_integer(uint32_t width) {
  if (width == 0 || width > 64) unsupported("an integer type of {} bits", width);
  Type type = make_scalar(Type::Int, isa::integer_type(std::bit_ceil((width + 7) / 8)));
  if (width != bit_width(type.scalar)) type.odd_width = width;
  return type;
}

Type make_float(const Instruction& instruction) {
  const uint32_t width = instruction[0];
  if ((width != 16 && width != 32 && width != 64) || instruction.size() > 1) {
    unsupported("this floating-point type of {} bits", width);
  }
  return make_scalar(Type::Float, width == 16   ? isa::Type::I16
                                  : width == 32 ? isa::Type::F32
                                                : isa::Type::F64);
}

ImageType image_type(const Instruction& instruction) {
  const auto dimensions = static_cast<spv::Dim>(instruction[1]);
  const bool is_arrayed = instruction[3] != 0;
  if (instruction[4] != 0) unsupported("a multisampled image");
  if (dimensions == spv::Dim::Dim1D) return is_arrayed ? ImageType::LineArray : ImageType::Line;
  if (dimensions == spv::Dim::Dim2D) return is_arrayed ? ImageType::PlaneArray : ImageType::Plane;
  if (dimensions == spv::Dim::Cube) return ImageType::PlaneArray;  // Each face is a layer.
  if (dimensions == spv::Dim::Dim3D && !is_arrayed) return ImageType::Volume;
  if (dimensions == spv::Dim::Buffer && !is_arrayed) return ImageType::Buffer;
  unsupported("an image{} of dimensionality {}", is_arrayed ? " array" : "", instruction[1]);
}

void add_scalar(Type& image, const Type& scalar) {
  image.members.push_back({&scalar, image.size, image.scalar_count++});
  image.size += image.alignment;
  ++image.count;
}

Type make_image(const Instruction& instruction) {
  static const Type texels = make_scalar(Type::Pointer, isa::Type::Ptr);
  static const Type fact = make_scalar(Type::Int, isa::Type::I64);
  Type type{.kind = Type::Image, .alignment = fact.size, .image = image_type(instruction)};
  add_scalar(type, texels);
  for (int index = 0; index < ImageFactCount; ++index) add_scalar(type, fact);
  return type;
}

/// Sets the stride of a vector or an array, and the size that follows from it.
void space_out(Type& sequence, uint64_t stride) {
  const uint64_t room = std::max(stride, sequence.element->size);
  if (room != 0 && sequence.count > kTypeSize.most / room) kTypeSize.check(kTypeSize.most + 1);
  sequence.stride = stride;
  sequence.size = sequence.count == 0 ? 0 : (sequence.count - 1) * stride + room;
}

Type make_sampled_image(Type image) {
  static const Type sampler = make_scalar(Type::Sampler, isa::Type::I32);
  if (image.kind != Type::Image) invalid("a sampled image type is not made from an image type");
  image.kind = Type::SampledImage;
  add_scalar(image, sampler);
  return image;
}

}  // namespace

const Type& Type::pointee() const {
  if (kind != Pointer || element == nullptr) invalid("a pointer is expected where there is none");
  return *element;
}

Type::Member Type::member(uint64_t index) const {
  if (!is_composite() || index >= count) invalid("index {} is outside the type that it is applied to", index);
  if (kind != Vector && kind != Array) return members[index];
  return {element, index * stride, index * element->scalar_count};
}

void Type::for_each_scalar(const std::function<void(const Type&, uint64_t)>& visit, uint64_t offset) const {
  if (is_scalar()) return visit(*this, offset);
  if (scalar_count == 0) return;
  for (uint64_t index = 0; index < count; ++index) {
    const Member part = member(index);
    part.type->for_each_scalar(visit, offset + part.offset);
  }
}

std::vector<isa::Type> Type::scalar_types() const {
  kValueSize.check(scalar_count);
  std::vector<isa::Type> types;
  for_each_scalar([&](const Type& leaf, uint64_t) { types.push_back(leaf.scalar); });
  return types;
}

isa::Space space_of(uint32_t storage_class) {
  switch (static_cast<spv::StorageClass>(storage_class)) {
    using enum spv::StorageClass;
    case Function:
    case Private:
    case Output:  // Of another stage in a shader's module.
    case Input: return isa::Space::Private;
    case Workgroup: return isa::Space::Local;
    case CrossWorkgroup:
    case Uniform:
    case StorageBuffer:
    case PhysicalStorageBuffer:
    case Image:
    case DeviceOnlyINTEL:
    case HostOnlyINTEL: return isa::Space::Global;
    case PushConstant:
    case UniformConstant: return isa::Space::Constant;
    case CodeSectionINTEL:
    case Generic: return isa::Space::Generic;
    default: unsupported("SPIR-V storage class {}", storage_class);
  }
}

const Type& Types::operator[](Id type) const {
  const auto found = types_.find(type);
  if (found == types_.end()) invalid("%{} is used as a type but is not one", type);
  return found->second;
}

bool Types::declare(const Instruction& instruction, const Evaluate& evaluate) {
  Type type;
  switch (instruction.op) {
    case OpTypeVoid: break;
    case OpTypeOpaque: type.kind = Type::Opaque; break;
    case OpTypeBool: type = make_scalar(Type::Bool, isa::Type::Bool); break;
    case OpTypeEvent: type = make_scalar(Type::Event, isa::Type::I64); break;
    case OpTypePipe: type = make_scalar(Type::Pipe, isa::Type::Ptr); break;
    case OpTypeReserveId: type = make_scalar(Type::Reservation, isa::Type::I64); break;
    case OpTypeSampler: type = make_scalar(Type::Sampler, isa::Type::I32); break;
    case OpTypeImage: type = make_image(instruction); break;
    case OpTypeSampledImage: type = make_sampled_image((*this)[instruction[0]]); break;
    case OpTypeInt: type = make_integer(instruction[0]); break;
    case OpTypeFloat: type = make_float(instruction); break;
    case OpTypeVector: type = make_sequence(Type::Vector, instruction, instruction[1]); break;
    case OpTypeArray: type = make_sequence(Type::Array, instruction, evaluate(instruction[1])); break;
    case OpTypeRuntimeArray: type = make_sequence(Type::Array, instruction, 0); break;
    case OpTypeMatrix: type = make_sequence(Type::Array, instruction, instruction[1]); break;
    case OpTypeStruct: type = make_struct(instruction); break;
    case OpTypeFunction: type = make_function(instruction); break;
    case OpTypeForwardPointer: declare_pointer(instruction[0], instruction[1], nullptr); return true;
    case OpTypePointer:
      declare_pointer(instruction.result, instruction[0], &(*this)[instruction[1]]);
      return true;
    default: return false;
  }
  has_odd_widths_ |= type.odd_width != 0;
  type.id = instruction.result;
  kTypeDepth.check(type.depth);
  kTypeSize.check(std::max(type.size, type.scalar_count));
  if (!types_.emplace(instruction.result, std::move(type)).second) {
    invalid("%{} is declared as a pointer and defined as another type", instruction.result);
  }
  return true;
}

void Types::declare_pointer(Id id, uint32_t storage_class, const Type* pointee) {
  Type& type = types_.try_emplace(id, make_scalar(Type::Pointer, isa::Type::Ptr)).first->second;
  if (type.kind != Type::Pointer) invalid("%{} is declared as a pointer and defined as another type", id);
  type.id = id;
  type.stride = module_.decoration_value(id, spv::Decoration::ArrayStride).value_or(0);
  // A shader's images are described in private memory.
  const bool is_handle =
      module_.is_shader && spv::StorageClass{storage_class} == spv::StorageClass::UniformConstant;
  type.space = is_handle ? isa::Space::Private : space_of(storage_class);
  if (pointee != nullptr) type.element = pointee;
}

Type Types::make_sequence(Type::Kind kind, const Instruction& instruction, uint64_t count) const {
  const Type& element = (*this)[instruction[0]];
  Type type{.kind = kind, .alignment = element.alignment, .count = count, .element = &element};
  type.depth = element.depth + 1;
  space_out(
      type,
      module_.decoration_value(instruction.result, spv::Decoration::ArrayStride).value_or(element.size));
  if (__builtin_mul_overflow(count, element.scalar_count, &type.scalar_count))
    kTypeSize.check(kTypeSize.most + 1);
  if (kind == Type::Vector) {
    if (!element.is_scalar() || count == 0 || count > kValueSize.most)
      invalid("a vector type has a wrong element or length");
    type.size = type.alignment = std::bit_ceil(type.size);
  }
  return type;
}

const Type& Types::with_matrix_layout(const Type& type, uint64_t stride, bool is_row_major) {
  if (type.kind != Type::Array) invalid("a member that is no matrix has a matrix stride");
  Type& changed = layouts_.emplace_back(type);
  if (module_.definition(type.id).op != OpTypeMatrix) {
    changed.element = &with_matrix_layout(*type.element, stride, is_row_major);
    space_out(changed, type.stride);
    return changed;
  }
  if (type.element->kind != Type::Vector) invalid("the columns of a matrix are not vectors");
  Type& column = layouts_.emplace_back(*type.element);
  space_out(column, is_row_major ? stride : column.stride);
  changed.element = &column;
  space_out(changed, is_row_major ? column.element->size : stride);
  return changed;
}

Type Types::make_struct(const Instruction& instruction) {
  using enum spv::Decoration;
  const Id self = instruction.result;
  const bool is_packed = module_.has_decoration(self, CPacked);
  Type type{.kind = Type::Struct, .count = instruction.size()};
  for (uint32_t index = 0; index < type.count; ++index) {
    const Type& plain = (*this)[instruction[index]];
    const std::optional<uint32_t> stride = module_.member_decoration_value(self, index, MatrixStride);
    const Type& member =
        stride ? with_matrix_layout(plain, *stride, module_.has_member_decoration(self, index, RowMajor))
               : plain;
    const uint64_t alignment = is_packed ? 1 : member.alignment;
    const std::optional<uint32_t> given = module_.member_decoration_value(self, index, Offset);
    const uint64_t offset = given ? *given : isa::align_up(type.size, alignment);
    type.members.push_back(
        {&member, offset, type.scalar_count, module_.has_member_decoration(self, index, Volatile)});
    type.size = std::max(type.size, offset + member.size);
    type.alignment = std::max(type.alignment, alignment);
    type.scalar_count += member.scalar_count;
    type.depth = std::max(type.depth, member.depth + 1);
  }
  type.size = isa::align_up(type.size, type.alignment);
  return type;
}

Type Types::make_function(const Instruction& instruction) const {
  Type type{.kind = Type::Function, .element = &(*this)[instruction[0]]};
  for (const Id parameter : instruction.from(1)) type.members.push_back({.type = &(*this)[parameter]});
  return type;
}

}  // namespace lockstep::frontend::spirv
