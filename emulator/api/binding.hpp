#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "emulator/device/kernel.hpp"
#include "lockstep/launch.hpp"

namespace lockstep::detail {

/// For messages: "array_view<const float>".
std::string describe(const Argument& given);
/// Of an argument that is one integer.
__int128 integer_value(const Argument& given);

/// Whether an integer type, such as "uint", of `size` bytes can hold the value.
bool fits(__int128 value, std::string_view element, size_t size);

/// C++ arguments, checked against a kernel's parameters and put in the device's terms.
class Binding {
 public:
  /// Throws an InputError that shows what the kernel declares and what it was given.
  Binding(const device::Kernel& kernel, const device::Description& device, std::span<const Argument> given);

  const device::Arguments& arguments() const { return arguments_; }

 private:
  void bind(size_t index, const Argument& given);
  void bind_integer(size_t index, const Argument& given);
  void bind_view(size_t index, const Argument& given);
  [[noreturn]] void refuse(size_t index, std::string_view given) const;

  const device::Description& device_;
  device::Arguments arguments_;
  std::vector<std::shared_ptr<device::Buffer>> copies_;
};

}  // namespace lockstep::detail
