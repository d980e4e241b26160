#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <spirv_cross/spirv_cross.hpp>

#include "frontend/glsl/module/module.hpp"
#include "isa/error.hpp"

namespace lockstep::frontend::glsl {
namespace {

using spirv_cross::SPIRType;

constexpr size_t kMostMembers = 1 << 20;
constexpr uint32_t kMostDescriptors = 1024;
constexpr uint64_t kAddressSize = 8;

struct Scalar {
  const char* element;
  const char* glsl;
  const char* prefix;  ///< Of its vectors and matrices in GLSL.
};

Scalar scalar_of(const SPIRType& type) {
  switch (type.basetype) {
    case SPIRType::Boolean: return {"bool", "bool", "b"};
    case SPIRType::SByte: return {"char", "int8_t", "i8"};
    case SPIRType::UByte: return {"uchar", "uint8_t", "u8"};
    case SPIRType::Short: return {"short", "int16_t", "i16"};
    case SPIRType::UShort: return {"ushort", "uint16_t", "u16"};
    case SPIRType::Int: return {"int", "int", "i"};
    case SPIRType::UInt: return {"uint", "uint", "u"};
    case SPIRType::Int64: return {"long", "int64_t", "i64"};
    case SPIRType::UInt64: return {"ulong", "uint64_t", "u64"};
    case SPIRType::Half: return {"half", "float16_t", "f16"};
    case SPIRType::Float: return {"float", "float", ""};
    case SPIRType::Double: return {"double", "double", "d"};
    default: throw InputError("invalid SPIR-V: a resource holds something other than numbers");
  }
}

std::string glsl_name(const SPIRType& type) {
  const Scalar scalar = scalar_of(type);
  if (type.vecsize == 1) return scalar.glsl;
  if (type.columns == 1) return fmt::format("{}vec{}", scalar.prefix, type.vecsize);
  if (type.columns == type.vecsize) return fmt::format("{}mat{}", scalar.prefix, type.columns);
  return fmt::format("{}mat{}x{}", scalar.prefix, type.columns, type.vecsize);
}

/// In the order of SPIR-V's ImageFormat. A format with no element is one that the device lacks.
TexelFormat texel_format(spv::ImageFormat format) {
  // clang-format off
  static const std::vector<TexelFormat> formats = {
      {}, {"rgba32f", "float"}, {"rgba16f", "half"}, {"r32f", "float", 1}, {"rgba8", "uchar"},
      {"rgba8_snorm", "char"}, {"rg32f", "float", 2}, {"rg16f", "half", 2}, {"r11f_g11f_b10f"},
      {"r16f", "half", 1}, {"rgba16", "ushort"}, {"rgb10_a2", "uint", 1, true}, {"rg16", "ushort", 2},
      {"rg8", "uchar", 2}, {"r16", "ushort", 1}, {"r8", "uchar", 1}, {"rgba16_snorm", "short"},
      {"rg16_snorm", "short", 2}, {"rg8_snorm", "char", 2}, {"r16_snorm", "short", 1}, {"r8_snorm", "char", 1},
      {"rgba32i", "int"}, {"rgba16i", "short"}, {"rgba8i", "char"}, {"r32i", "int", 1}, {"rg32i", "int", 2},
      {"rg16i", "short", 2}, {"rg8i", "char", 2}, {"r16i", "short", 1}, {"r8i", "char", 1},
      {"rgba32ui", "uint"}, {"rgba16ui", "ushort"}, {"rgba8ui", "uchar"}, {"r32ui", "uint", 1},
      {"rgb10_a2ui", "uint", 1, true}, {"rg32ui", "uint", 2}, {"rg16ui", "ushort", 2}, {"rg8ui", "uchar", 2},
      {"r16ui", "ushort", 1}, {"r8ui", "uchar", 1}, {"r64ui"}, {"r64i"}};
  // clang-format on
  return formats.at(format);
}

ImageType image_type(const SPIRType::ImageType& image) {
  switch (image.dim) {
    case spv::Dim1D: return image.arrayed ? ImageType::LineArray : ImageType::Line;
    case spv::Dim3D: return ImageType::Volume;
    case spv::DimBuffer: return ImageType::Buffer;
    case spv::DimCube: return ImageType::PlaneArray;
    default: return image.arrayed ? ImageType::PlaneArray : ImageType::Plane;
  }
}

uint64_t end_of(const Field& field) {
  if (field.is_runtime_array()) return field.offset;
  uint64_t end = field.offset + field.element_size;
  for (const Field::Axis& axis : field.axes) end += (std::max<uint64_t>(axis.count, 1) - 1) * axis.stride;
  return end;
}

std::vector<uint32_t> made_readable(std::vector<uint32_t> words) {
  // From 1.4 on, SPIRV-Cross leaves out what the entry point does not list. We go by use instead: text has
  // no version, and a resource that is declared but unused may still be given an argument.
  words[1] = 0x1'03'00;
  // It spells out a null array, and cannot if a specialisation constant gives the length.
  std::set<uint32_t> aggregates;
  for (size_t at = kHeaderWords; at < words.size(); at += words[at] >> spv::WordCountShift) {
    const uint32_t op = words[at] & spv::OpCodeMask;
    if (op == spv::OpTypeArray || op == spv::OpTypeStruct) aggregates.insert(words[at + 1]);
    if (op == spv::OpConstantNull && aggregates.contains(words[at + 1]))
      words[at] ^= spv::OpConstantNull ^ spv::OpUndef;
  }
  return words;
}

class Reflector : spirv_cross::Compiler {
 public:
  explicit Reflector(std::vector<uint32_t> module) : Compiler(made_readable(std::move(module))) {}

  std::vector<Shader> run() {
    std::vector<Shader> shaders;
    for (const spirv_cross::EntryPoint& entry : get_entry_points_and_stages()) {
      if (entry.execution_model != spv::ExecutionModelGLCompute) continue;
      set_entry_point(entry.name, entry.execution_model);
      shaders.push_back({entry.name, resources(), constants()});
    }
    return shaders;
  }

 private:
  std::vector<Resource> resources() {
    using enum Resource::Kind;
    const auto used = get_active_interface_variables();
    const spirv_cross::ShaderResources all = get_shader_resources();
    for (const auto& [what, list] : {std::pair("the sampler", &all.separate_samplers),
                                     std::pair("the input variable", &all.stage_inputs),
                                     std::pair("the output variable", &all.stage_outputs)}) {
      for (const spirv_cross::Resource& found : *list) {
        if (used.contains(found.id))
          throw UnsupportedError(
              fmt::format("{} '{}' is not supported in a compute shader", what, found.name));
      }
    }
    std::multimap<std::tuple<bool, uint32_t, uint32_t>, Resource> sorted;
    for (const auto& [kind, list] :
         {std::pair(StorageBuffer, &all.storage_buffers), std::pair(UniformBlock, &all.uniform_buffers),
          std::pair(Image, &all.storage_images), std::pair(Image, &all.separate_images),
          std::pair(Image, &all.sampled_images), std::pair(PushConstants, &all.push_constant_buffers)}) {
      for (const spirv_cross::Resource& found : *list) {
        const std::tuple place(kind == PushConstants, get_decoration(found.id, spv::DecorationDescriptorSet),
                               get_decoration(found.id, spv::DecorationBinding));
        Resource resource{kind, found.id, get_name(found.id), "push", used.contains(found.id)};
        if (kind != PushConstants)
          resource.slot = fmt::format("{}.{}", std::get<1>(place), std::get<2>(place));
        kind == Image ? describe_image(resource, found) : describe_block(resource, found);
        for (Resource& each : descriptors(resource, get_type(found.type_id)))
          sorted.emplace(place, std::move(each));
      }
    }
    std::vector<Resource> list;
    for (auto& entry : sorted) list.push_back(std::move(entry.second));
    return list;
  }

  std::vector<Resource> descriptors(const Resource& resource, const SPIRType& type) const {
    if (type.array.empty()) return {resource};
    const uint32_t count = length_of(type);
    if (type.array.size() > 1 || count == 0 || count > kMostDescriptors) {
      throw UnsupportedError(
          fmt::format("'{}' is not supported: an array of descriptors must have one axis, "
                      "with a fixed length of at most {}",
                      display_name(resource), kMostDescriptors));
    }
    std::vector<Resource> all(count, resource);
    for (uint32_t index = 0; index < count; ++index) {
      all[index].slot += fmt::format("[{}]", index);
      all[index].name = resource.name.empty() ? all[index].slot : fmt::format("{}[{}]", resource.name, index);
    }
    return all;
  }

  void describe_image(Resource& resource, const spirv_cross::Resource& found) const {
    const SPIRType::ImageType& image = get_type(found.base_type_id).image;
    const SPIRType& seen = get_type(image.type);
    resource.image = image_type(image);
    resource.is_read_only = image.sampled == 1 || has_decoration(found.id, spv::DecorationNonWritable);
    resource.texel = texel_format(image.format);
    resource.texel.is_real = seen.basetype == SPIRType::Float;
    if (resource.texel.name.empty()) resource.texel.element = scalar_of(seen).element;
    if (resource.texel.element.empty() && resource.is_used) {
      throw UnsupportedError(
          fmt::format("the image format {} of '{}' is not supported", resource.texel.name, found.name));
    }
  }

  void describe_block(Resource& resource, const spirv_cross::Resource& found) {
    std::set<uint32_t> used_members;
    // It can tell only for a block that is not in an array, and finds none if the block is loaded whole.
    if (get_type(found.type_id).array.empty()) {
      for (const spirv_cross::BufferRange& range : get_active_buffer_ranges(found.id))
        used_members.insert(range.index);
    }
    resource.block = block_of(get_type(found.base_type_id), true, used_members);
    resource.is_read_only =
        resource.is_by_value() || get_buffer_block_flags(found.id).get(spv::DecorationNonWritable);
  }

  /// With no `used_members`, all count as used.
  Block block_of(const SPIRType& type, bool follows_pointers, const std::set<uint32_t>& used_members = {}) {
    Block block{get_name(type.self)};
    for (uint32_t index = 0; index < type.member_types.size(); ++index) {
      for (Field& field : fields_of(type, index, follows_pointers)) {
        field.is_used = used_members.empty() || used_members.contains(index);
        block.size = std::max(block.size, end_of(field));
        block.element = block.fields.empty() || block.element == field.element ? field.element : "";
        block.fields.push_back(std::move(field));
      }
    }
    return block;
  }

  std::vector<Field> fields_of(const SPIRType& parent, uint32_t index, bool follows_pointers) {
    if (++members_ > kMostMembers)
      throw InputError(fmt::format("the module is past the limit of {} members of blocks", kMostMembers));
    Field field{.name = get_member_name(parent.self, index),
                .offset = type_struct_member_offset(parent, index)};
    if (field.name.empty()) field.name = std::to_string(index);
    std::string extents;
    uint32_t id = parent.member_types[index];
    for (; is_array(id); id = get_type(id).parent_type) {
      const uint32_t count = length_of(get_type(id));
      field.axes.push_back({count, get_decoration(id, spv::DecorationArrayStride)});
      if (field.axes.back().stride == 0)
        throw InputError(fmt::format("invalid SPIR-V: the array '{}' has no stride", field.name));
      extents += count == 0 ? "[]" : fmt::format("[{}]", count);
      field.is_array = true;
    }
    const SPIRType& type = get_type(id);
    if (type.pointer) {
      describe_pointer(field, get_type(type.parent_type), follows_pointers);
    } else if (type.basetype != SPIRType::Struct) {
      describe_numbers(field, type, parent, index);
    } else if (field.is_array) {
      describe_structs(field, block_of(type, false));
    } else {
      std::vector<Field> inner = block_of(type, follows_pointers).fields;
      for (Field& each : inner) {
        each.name = field.name + '.' + each.name;
        each.offset += field.offset;
      }
      return inner;
    }
    field.type_name += extents;
    return {field};
  }

  void describe_pointer(Field& field, const SPIRType& pointee, bool follows_pointers) {
    field.element = "ulong";
    field.element_size = kAddressSize;
    field.type_name = get_name(pointee.self).empty() ? "address" : get_name(pointee.self);
    const bool is_block = pointee.basetype == SPIRType::Struct && pointee.array.empty() && !pointee.pointer;
    if (follows_pointers && is_block && !field.is_array)
      field.pointee = std::make_shared<Block>(block_of(pointee, false));
  }

  void describe_numbers(Field& field, const SPIRType& type, const SPIRType& parent, uint32_t index) const {
    if (type.basetype == SPIRType::Boolean)
      throw InputError(fmt::format("invalid SPIR-V: '{}' is a bool in a block", field.name));
    field.type_name = glsl_name(type);
    field.element = scalar_of(type).element;
    field.element_size = type.width / 8;
    uint64_t component_stride = field.element_size;
    if (type.columns > 1) {
      // naga leaves it out for an array of matrices, whose columns then have their natural alignment.
      uint64_t column_stride = has_member_decoration(parent.self, index, spv::DecorationMatrixStride)
                                   ? type_struct_member_matrix_stride(parent, index)
                                   : std::bit_ceil(type.vecsize) * field.element_size;
      if (has_member_decoration(parent.self, index, spv::DecorationRowMajor))
        std::swap(column_stride, component_stride);
      field.axes.push_back({type.columns, column_stride});
    }
    if (type.vecsize > 1) field.axes.push_back({type.vecsize, component_stride});
  }

  static void describe_structs(Field& field, const Block& item) {
    field.type_name = item.name.empty() ? "struct" : item.name;
    field.element = item.element;
    field.element_size = item.element.empty() ? 1 : item.fields[0].element_size;
    field.axes.push_back({field.axes.back().stride / field.element_size, field.element_size});
    field.holds_structs = true;
  }

  /// A pointer to an array, and an array of pointers, have the marks of both.
  bool is_array(uint32_t id) const {
    const SPIRType& type = get_type(id);
    return !type.array.empty() && type.array.size() > get_type(type.parent_type).array.size();
  }

  /// Of the outermost axis.
  uint32_t length_of(const SPIRType& array) const {
    return array.array_size_literal.back() ? array.array.back() : evaluate_constant_u32(array.array.back());
  }

  std::vector<SpecializationConstant> constants() const {
    std::vector<SpecializationConstant> list;
    for (const spirv_cross::SpecializationConstant& found : get_specialization_constants()) {
      const spirv_cross::SPIRConstant& constant = get_constant(found.id);
      const SPIRType& type = get_type(constant.constant_type);
      list.push_back({found.constant_id, get_name(found.id), scalar_of(type).element, (type.width + 7) / 8,
                      type.width == 64 ? constant.scalar_u64() : constant.scalar()});
    }
    // GLSL gives the constants of a work-group's size no names.
    std::array<spirv_cross::SpecializationConstant, 3> sizes{};
    get_work_group_size_specialization_constants(sizes[0], sizes[1], sizes[2]);
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      for (SpecializationConstant& constant : list) {
        if (sizes[axis].id == 0 || constant.id != sizes[axis].constant_id) continue;
        constant.axis = axis;
        if (constant.name.empty()) constant.name = fmt::format("local_size_{}", "xyz"[axis]);
      }
    }
    std::ranges::stable_sort(list, {}, &SpecializationConstant::id);
    return list;
  }

  size_t members_ = 0;
};

}  // namespace

std::vector<Shader> reflect(std::vector<uint32_t> module) { return Reflector(std::move(module)).run(); }

}  // namespace lockstep::frontend::glsl
