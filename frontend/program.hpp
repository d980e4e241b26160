#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "isa/module.hpp"

namespace lockstep::frontend {

enum class ImageType { Line, Buffer, LineArray, Plane, PlaneArray, Volume };

inline bool is_array(ImageType type) { return type == ImageType::LineArray || type == ImageType::PlaneArray; }
/// Not counting the layers of an array.
inline unsigned axes(ImageType type) {
  return type == ImageType::Volume ? 3 : type >= ImageType::Plane ? 2 : 1;
}

struct KernelParameter {
  enum class Kind {
    Scalar,     ///< The ISA parameter is the number itself.
    Aggregate,  ///< A vector, struct or union. The ISA parameter points at a read-only copy of its bytes.
    Pointer,    ///< To global, constant or local memory, or to a pipe or an image's texels.
  };
  enum class Access { None, ReadOnly, WriteOnly, ReadWrite };
  Kind kind;
  std::string name;       ///< Empty if the module does not say.
  std::string type_name;  ///< As CL_KERNEL_ARG_TYPE_NAME gives it; empty if the module does not say.
  isa::Space space = isa::Space::Private;
  uint64_t size = 0;  ///< Of the value, or of what a pointer points at.
  /// The built-in scalar type of the value or pointee, such as "uint" or "half"; empty for anything else.
  std::string element;
  unsigned components = 1;
  bool is_const = false;
  bool is_restrict = false;
  bool is_volatile = false;
  bool is_pipe = false;
  bool is_sampler = false;  ///< A scalar made of SamplerBits.
  std::optional<ImageType> image;
  Access access = Access::None;  ///< Of a pipe or an image.
  /// Of a struct that is pointed at: its size, then the offset, NumPy's letter, size and count of each member
  /// that is no pointer, as in "8 0 i 1 1 4 f 4 1". Empty for anything else, or if it is vast.
  std::string layout;
};

struct Shader;

struct Kernel {
  size_t image_count() const {
    size_t count = 0;
    for (const KernelParameter& parameter : parameters) count += parameter.image.has_value();
    return count;
  }

  std::string name;
  /// Has one ISA parameter for each of `parameters`, and after those an i64 for each ImageFact of each image.
  uint32_t function;
  std::vector<KernelParameter> parameters;
  std::optional<std::array<uint64_t, 3>> required_local_size;
  std::optional<unsigned> required_subgroup_size;
  std::string attributes;                ///< As CL_KERNEL_ATTRIBUTES gives them.
  std::shared_ptr<const Shader> shader;  ///< Null unless it is a compute shader.
};

/// A verified portable module in which everything that is used is defined, and its kernels.
struct Program {
  isa::Module module;
  std::vector<Kernel> kernels;
};

}  // namespace lockstep::frontend
