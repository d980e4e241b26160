#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "emulator/device/shader/arguments.hpp"
#include "lockstep/launch.hpp"

namespace lockstep::detail {

/// The forms of one shader that launches have asked for, each linked once. Thread-safe.
class Specializer {
 public:
  explicit Specializer(std::shared_ptr<const device::Binary> binary) : binary_(std::move(binary)) {}

  /// The kernel with those of the arguments that name its specialisation constants, and with the size of any
  /// tile.
  device::Kernel apply(const device::Kernel& kernel, const device::Description& device, const Domain& domain,
                       std::span<const Argument> given);

 private:
  std::shared_ptr<const device::Binary> binary_;
  std::mutex mutex_;
  std::map<frontend::Specializations, device::Kernel> kernels_;
};

/// C++ arguments, checked against a shader's resources and put in the device's terms.
class ShaderBinding {
 public:
  /// Throws an InputError that shows what the shader declares and what it was given.
  ShaderBinding(const device::Kernel& kernel, const device::Description& device,
                std::span<const Argument> given);

  const device::Arguments& arguments() const { return *arguments_; }
  /// Call this after the launch.
  void copy_back() const { gathered_.copy_back(); }

 private:
  void bind(const device::Target& target, const Argument& given);
  void bind_field(const device::Target& target, const Argument& given);
  device::Bytes memory_of(const Argument& given, bool is_written);
  device::Bytes keep(const void* data, size_t size);

  const frontend::Shader& shader_;
  std::deque<std::vector<std::byte>> copies_;
  device::ShaderArguments gathered_;
  const device::Arguments* arguments_ = nullptr;
};

}  // namespace lockstep::detail
