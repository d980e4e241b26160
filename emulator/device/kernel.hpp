#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/device/buffer.hpp"
#include "emulator/device/image.hpp"
#include "emulator/device/pipe.hpp"
#include "emulator/device/program.hpp"

namespace lockstep::device {

class Arguments;

/// One kernel of a program.
class Kernel {
 public:
  /// Throws an Error that lists the program's kernels if there is none of this name.
  Kernel(std::shared_ptr<Program> program, std::string_view name);

  Program& program() const { return *program_; }
  size_t index() const { return index_; }
  const frontend::Kernel& signature() const { return program_->kernels()[index_]; }

  /// The size that the kernel requires, or else the device's.
  unsigned subgroup_size(const Description& device) const;
  /// The most work-items that one of its work-groups can have.
  uint64_t max_group_size(const Description& device) const;
  /// Bytes in its own local variables and in the local blocks set so far.
  uint64_t local_memory_size(const Arguments& arguments) const;

 private:
  std::shared_ptr<Program> program_;
  size_t index_;
};

/// The values of a kernel's parameters. Each setter throws an Error if the value does not suit the parameter.
class Arguments {
 public:
  explicit Arguments(Kernel kernel);

  const frontend::KernelParameter& parameter(size_t index) const;
  /// For messages: "argument 1 (out) of kernel add".
  std::string name_of(size_t index) const;

  /// For a scalar, vector, struct or union.
  void set_value(size_t index, const void* bytes, size_t size);
  /// For a pointer to global or constant memory; a null `buffer` gives a null pointer. This does not keep
  /// the buffer alive, but a Job does.
  void set_buffer(size_t index, const std::shared_ptr<Buffer>& buffer, uint64_t offset = 0);
  /// Likewise, for `size` bytes in no buffer. With none, a kernel can pass the pointer around but not use it.
  void set_address(size_t index, const void* address, uint64_t size = 0);
  /// Likewise, for a pointer of unknown extent; see bounds_of_host_pointer().
  void set_host_pointer(size_t index, const void* pointer);
  /// This does not keep the pipe alive either.
  void set_pipe(size_t index, const Pipe& pipe);
  /// Nor this the image.
  void set_image(size_t index, const Image& image);
  /// `bits` are SamplerBits.
  void set_sampler(size_t index, uint32_t bits);
  /// For a pointer to local memory.
  void set_local(size_t index, uint64_t size);

  /// Bytes in the local blocks set so far.
  uint64_t local_memory_size() const;

  /// The values for a launch. Adds the buffers that they point into to `buffers`. Throws an Error if a value
  /// is missing, or past a limit of the device.
  std::vector<Argument> capture(const Description& device,
                                std::vector<std::shared_ptr<Buffer>>& buffers) const;

 private:
  struct Slot {
    std::optional<Argument> value;
    std::optional<std::weak_ptr<Buffer>> buffer;
  };

  void require(size_t index, bool suits, const char* given) const;
  void set_pointer(size_t index, const PointerArgument& pointer);

  Kernel kernel_;
  std::vector<Slot> slots_;
};

}  // namespace lockstep::device
