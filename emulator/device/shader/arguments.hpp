#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "emulator/device/kernel.hpp"
#include "emulator/device/shader/layout.hpp"
#include "emulator/device/shader/target.hpp"

namespace lockstep::device {

/// Gathers a shader's resources from whole blocks, single members and images. What it is given must outlive
/// it. Each function throws an Error that names the resource if the memory does not suit it.
class ShaderArguments {
 public:
  ShaderArguments(const Kernel& kernel, const Description& device);

  /// A storage buffer is used in place.
  void set_block(size_t resource, Bytes memory);
  /// `layout` is the target's field, with its gaps if `numbers` has them. A storage buffer's only member is
  /// used in place if it can be.
  void set_field(const Target& target, const frontend::Field& layout, Bytes numbers);
  /// Makes a buffer reference, or a 64-bit member, point at this memory.
  void set_address(const Target& target, Bytes memory);
  /// `shape` has the layers or depth, the height and the width, as far as the image does, then the channels
  /// if there are several.
  void set_image(size_t resource, Bytes texels, std::string_view element, std::vector<uint64_t> shape);

  /// Call this once, last. Variables that share a slot get the same memory.
  const Arguments& finish();

  /// All of a resource, as it is now.
  ConstBytes memory(size_t resource) const { return memories_[resource].value_or(Bytes()); }
  /// After a launch, brings the members of storage buffers that were not used in place up to date.
  void copy_back() const;

 private:
  struct Member {
    frontend::Field layout;
    Bytes numbers;
  };

  Bytes allocate(uint64_t size);
  void assemble(size_t resource);
  void share_slot(size_t resource);
  void bind(size_t resource);
  void bind_nothing(size_t resource);
  [[noreturn]] void refuse_missing(const std::vector<Target>& missing) const;

  const frontend::Shader& shader_;
  const Description& device_;
  Arguments arguments_;
  std::vector<std::optional<Bytes>> memories_;
  std::vector<std::map<size_t, Member>> members_;
  std::map<size_t, Image> images_;
  std::vector<std::shared_ptr<Buffer>> buffers_;
};

/// Gives the constants of the work-group's size these values, unless they have others.
void add_local_size(frontend::Specializations& values, const frontend::Shader& shader, const Size3& local);

/// The same kernel from the same binary, with other values for some specialisation constants.
Kernel specialize(const Kernel& kernel, const Description& device, Binary binary,
                  const frontend::Specializations& values);

/// The range of so many work-groups of the size that the kernel requires.
Range range_of_groups(const frontend::Kernel& kernel, Range groups);

}  // namespace lockstep::device
