#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/cli/data/values.hpp"
#include "emulator/cli/run.hpp"
#include "emulator/device/kernel.hpp"

namespace lockstep::cli {

/// "NAME=VALUE". The name is empty if the text does not start with an identifier, a position or a slot and
/// '='.
struct Assignment {
  explicit Assignment(std::string_view text);
  std::string_view name;
  std::string_view value;
};

/// The arguments of a kernel or a shader, as the command line gave them. Buffers are known by a number.
class Bindings {
 public:
  virtual ~Bindings() = default;

  /// What to launch. A shader has its specialisation constants by now.
  virtual const device::Kernel& kernel() const = 0;
  virtual const device::Arguments& arguments() const = 0;

  /// Throws an InputError unless this names something that was given a buffer.
  virtual size_t find_buffer(std::string_view name) = 0;
  /// The buffers that the kernel is allowed to write.
  virtual std::vector<size_t> outputs() const = 0;

  /// Its name, or else its position or slot.
  virtual std::string name_of(size_t buffer) const = 0;
  /// What the buffer holds now, in the shape that it was given.
  virtual const Array& contents(size_t buffer) = 0;
  /// Reads `text` as it would be read for this buffer.
  virtual Array parse(size_t buffer, std::string_view text) const = 0;
  /// Lets a sweep compare what the buffer holds now.
  virtual void record(size_t buffer) = 0;
};

/// For the kernel that the options choose. Texts without a name go, in order, to the parameters that none
/// names. Throws an InputError that shows what the kernel takes if an argument is missing, unknown or
/// repeated.
std::unique_ptr<Bindings> bind_arguments(const LoadedSource& source, const device::Description& device,
                                         const LaunchOptions& launch);

// Its two halves.
std::unique_ptr<Bindings> bind_kernel(const device::Kernel& kernel, const device::Description& device,
                                      const std::vector<std::string>& texts);
std::unique_ptr<Bindings> bind_shader(const device::Binary& binary, const device::Kernel& kernel,
                                      const device::Description& device, const LaunchOptions& launch);

}  // namespace lockstep::cli
