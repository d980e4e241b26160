#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "frontend/program.hpp"

// What a compute shader takes from its host. Scalar types are named as in KernelParameter::element.

namespace lockstep::frontend {

struct Block;

/// A member of a block: an array of numbers with any number of axes, and perhaps gaps between them.
struct Field {
  struct Axis {
    uint64_t count;  ///< 0 for a runtime array.
    uint64_t stride;
  };

  bool is_runtime_array() const { return !axes.empty() && axes[0].count == 0; }

  std::string name;       ///< Such as "light.color". An unnamed member has its position.
  std::string type_name;  ///< As in GLSL: "mat3[4]".
  std::string element;    ///< Empty for structs that mix types, which count as bytes.
  uint64_t element_size = 1;
  uint64_t offset = 0;
  /// Those of arrays, then columns, then components. A struct in an array is one axis that covers its stride.
  std::vector<Axis> axes;
  bool is_array = false;
  bool holds_structs = false;
  bool is_used = true;
  std::shared_ptr<const Block> pointee;  ///< Of a buffer reference.
};

struct Block {
  std::string name;
  std::vector<Field> fields;  ///< A struct that is not in an array is split into its members.
  uint64_t size = 0;          ///< Up to the end of the last member, or the start of a runtime array.
  std::string element;        ///< The type of all its numbers, or empty.
};

struct TexelFormat {
  std::string name;  ///< As in GLSL: "rgba8". Empty if the shader leaves it to the host.
  std::string element;
  unsigned channels = 4;
  bool is_packed = false;  ///< Ten bits for each colour and two for alpha, in one uint.
  bool is_real = false;    ///< The shader sees floats, so integers are normalised.
};

/// One descriptor, or the push constants.
struct Resource {
  enum class Kind { StorageBuffer, UniformBlock, Image, PushConstants };

  /// Whether a launch takes a copy of its bytes.
  bool is_by_value() const { return kind == Kind::UniformBlock || kind == Kind::PushConstants; }

  Kind kind;
  uint32_t variable;  ///< Its id. The descriptors of an array share one, and stand together.
  std::string name;   ///< Of the variable, which may have none.
  /// "0.1" for set 0 and binding 1, "0.1[2]" in an array, or "push".
  std::string slot;
  bool is_used = false;
  bool is_read_only = false;
  Block block;
  std::optional<ImageType> image;
  TexelFormat texel;
};

struct SpecializationConstant {
  uint32_t id;
  std::string name;     ///< May be empty.
  std::string element;  ///< Or "bool".
  uint64_t size;        ///< 1 for a bool.
  uint64_t bits;
  std::optional<unsigned> axis;  ///< If it is the size of a work-group along one.
};

/// The interface of one entry point.
struct Shader {
  std::string name;
  std::vector<Resource> resources;  ///< One for each of the kernel's parameters.
  std::vector<SpecializationConstant> constants;
};

/// How the source refers to it: by its variable, or else its only member, its block or its slot.
inline std::string display_name(const Resource& resource) {
  if (!resource.name.empty()) return resource.name;
  const std::vector<Field>& fields = resource.block.fields;
  if (resource.block.name.empty()) return resource.slot;
  return fields.size() == 1 && fields[0].name != "0" ? fields[0].name : resource.block.name;
}

}  // namespace lockstep::frontend
