#include <algorithm>

#include "frontend/library/image_layout.h"
#include "frontend/spirv/emitter.hpp"

// Image instructions. An image is a pointer and its facts, and a sampled image has the sampler after those.
// Queries are answered from the facts; kernels/library/images.cl does the rest.

namespace lockstep::frontend::spirv {
namespace {

using enum isa::Type;

constexpr size_t kColorComponents = 4;
constexpr uint64_t kCubeFaces = 6;

void append(Values& to, const Values& more) { to.insert(to.end(), more.begin(), more.end()); }

/// The image that is an instruction's first operand.
class ImageAccess {
 public:
  ImageAccess(Emitter& e, const Instruction& instruction, Type::Kind kind = Type::Image)
      : e_(e), instruction_(instruction) {
    const bool is_indirect = instruction.op == OpImageTexelPointer;
    const Type& type = is_indirect ? e.type_of_id(instruction[0]).pointee() : e.type_of_id(instruction[0]);
    scalars_ = is_indirect ? e.read(type, e.pointer(instruction[0])) : e.values(instruction[0]);
    if (type.kind != kind)
      invalid("%{} is not the kind of image that {} takes", instruction[0], instruction.name());
    type_ = type.image;
    is_cube_ = kind == Type::Image && spv::Dim{e.unit.module.definition(type.id)[1]} == spv::Dim::Cube;
    sampler_ = kind == Type::SampledImage ? scalars_.back() : e.i32(AddressNone);
    scalars_.resize(1 + ImageFactCount);
  }

  const Values& scalars() const { return scalars_; }

  Value format_byte(ImageFormatByte which) const {
    const Value byte = e_.resize(e_.with_constant(Op::LShr, fact(ImageFormatBytes), 8UL * which), I8);
    return e_.resize(byte, e_.result_scalar(instruction_));
  }

  Values size() const {
    Values sizes = {fact(ImageWidth), fact(ImageHeight), fact(ImageDepth)};
    sizes.resize(axes(type_));
    if (is_array(type_))
      sizes.push_back(e_.with_constant(Op::UDiv, fact(ImageDepth), is_cube_ ? kCubeFaces : 1));
    if (is_cube_) sizes.resize(std::min(sizes.size(), e_.result_type(instruction_).scalar_count));
    for (Value& size : sizes) size = e_.resize(size, e_.result_scalar(instruction_));
    return sizes;
  }

  Values read() const {
    const Type& result = e_.result_type(instruction_);
    const bool is_float = result.component().kind == Type::Float;
    const Values at = position();
    Values arguments = scalars_;
    // OpenCL clamps the layer of an array, and Vulkan treats it as an axis.
    append(arguments, {e_.i32(e_.unit.module.is_shader ? 3 : axes(type_)), sampler_});
    append(arguments, at);
    Values color = e_.call_library(
        fmt::format("image_{}_{}", e_.type_of(at[0]) == F32 ? "sample" : "read", is_float ? "f32" : "i32"),
        std::move(arguments), std::vector(kColorComponents, is_float ? F32 : I32));
    color.resize(std::min(color.size(), result.scalar_count));  // A depth may come alone.
    const isa::Type wanted = e_.result_scalar(instruction_);
    for (Value& component : color)
      component = is_float ? e_.to_half_if(wanted, component) : e_.resize(component, wanted);
    return color;
  }

  void write() const {
    const Values color = numbers(instruction_[2], kColorComponents);
    Values arguments = scalars_;
    append(arguments, integer_position());
    append(arguments, color);
    e_.call_library(e_.type_of(color[0]) == F32 ? "image_write_f32" : "image_write_i32", std::move(arguments),
                    {});
  }

  /// For an atomic. Outside the image it is out of bounds.
  Value texel_address() const {
    Values arguments(scalars_.begin() + 1, scalars_.end());
    append(arguments, integer_position());
    return e_.offset(scalars_[0], e_.call_library("image_texel_offset", std::move(arguments), {I64})[0]);
  }

  Values read_block() const {
    Values rows;
    for (const isa::Type type : e_.result_type(instruction_).scalar_types())
      rows.push_back(e_.read(type, block_address(block_element(rows.size(), type))));
    return rows;
  }

  void write_block() const {
    size_t row = 0;
    for (const Value value : e_.values(instruction_[2])) {
      const Values element = block_element(row++, e_.type_of(value));
      e_.when(e_.call_library("image_has_block", element, {Bool})[0],
              [&] { e_.write(block_address(element), value); });
    }
  }

 private:
  Value fact(ImageFact which) const { return scalars_[1 + which]; }

  /// The components of a scalar or vector as F32 or I32, cut or padded with zeros to `count`.
  Values numbers(Id id, size_t count) const {
    const Type& component = e_.type_of_id(id).component();
    const bool is_float = component.kind == Type::Float && component.scalar != F64;
    if (!is_float && component.kind != Type::Int)
      invalid("%{} has a wrong type for {}", id, instruction_.name());
    Values values = e_.values(id);
    for (Value& value : values)
      value = is_float ? e_.from_half(value) : e_.resize(value, I32, /*is_signed=*/true);
    values.resize(count, e_.constant(is_float ? F32 : I32, 0));
    return values;
  }

  /// As the library takes it: x, y, and z or the layer.
  Values position() const {
    const Values given = numbers(instruction_[1], 3);
    Values at(3, e_.constant(e_.type_of(given[0]), 0));
    std::copy_n(given.begin(), axes(type_), at.begin());
    if (is_array(type_)) at[2] = given[axes(type_)];
    return at;
  }

  Values integer_position() const {
    Values at = position();
    if (e_.type_of(at[0]) != I32) invalid("{} takes integer coordinates", instruction_.name());
    return at;
  }

  /// The library's arguments for this lane's element in one row of a block.
  Values block_element(size_t row, isa::Type type) const {
    const Values corner = integer_position();
    const Value lane = e_.resize(e_.query(isa::Query::SubgroupLocalId), I32);
    Values arguments(scalars_.begin() + 1, scalars_.end());
    append(arguments, {e_.binary(Op::Add, corner[0], e_.with_constant(Op::Mul, lane, byte_size(type))),
                       e_.with_constant(Op::Add, corner[1], row), e_.i32(byte_size(type))});
    return arguments;
  }

  Pointer block_address(const Values& element) const {
    const Value offset = e_.call_library("image_block_offset", element, {I64})[0];
    return {e_.offset(scalars_[0], offset), {.space = Space::Global}};
  }

  Emitter& e_;
  const Instruction& instruction_;
  Values scalars_;
  ImageType type_;
  bool is_cube_;
  Value sampler_;
};

}  // namespace

bool translate_image(Emitter& e, const Instruction& instruction) {
  const auto image = [&] { return ImageAccess(e, instruction); };
  const auto sampled = [&] { return ImageAccess(e, instruction, Type::SampledImage); };
  switch (instruction.op) {
    case OpSampledImage: {
      Values scalars = image().scalars();
      scalars.push_back(e.scalar(instruction[1]));
      e.define(instruction, std::move(scalars));
      break;
    }
    case OpImage: e.define(instruction, sampled().scalars()); break;
    // There are no mipmaps, so the level is ignored.
    case OpImageSampleExplicitLod: e.define(instruction, sampled().read()); break;
    case OpImageFetch:
    case OpImageRead: e.define(instruction, image().read()); break;
    case OpImageWrite: image().write(); break;
    case OpImageTexelPointer: e.define(instruction, {image().texel_address()}); break;
    case OpImageQuerySize:
    case OpImageQuerySizeLod: e.define(instruction, image().size()); break;
    case OpImageQueryOrder: e.define(instruction, {image().format_byte(FormatOrder)}); break;
    case OpImageQueryFormat: e.define(instruction, {image().format_byte(FormatType)}); break;
    case OpSubgroupImageBlockReadINTEL: e.define(instruction, image().read_block()); break;
    case OpSubgroupImageBlockWriteINTEL: image().write_block(); break;
    default: return false;
  }
  return true;
}

}  // namespace lockstep::frontend::spirv
