#pragma once

#include <memory>
#include <string>

#include "emulator/device/device.hpp"
#include "emulator/device/fork.hpp"
#include "emulator/device/kernel.hpp"
#include "isa/error.hpp"
#include "lockstep/error.hpp"
#include "lockstep/program.hpp"

// What lies behind the public classes.

namespace lockstep::detail {

class Specializer;

struct DeviceState {
  Config config;
  unsigned index;
  std::shared_ptr<device::Device> device;
  bool exact_subgroups = false;

  const device::Description& description() const { return device->description(); }
};

struct ProgramState {
  std::shared_ptr<const DeviceState> owner;
  std::shared_ptr<const device::Binary> binary;
  std::shared_ptr<device::Program> program;
  std::string log;
};

struct KernelState {
  std::shared_ptr<const DeviceState> owner;
  device::Kernel kernel;
  std::shared_ptr<Specializer> specializer;  ///< Of a shader.
};

struct Access {
  static const auto& state(const auto& object) { return object.state_; }
};

/// Returns `work()`. Bad input leaves as the public exception `Public`.
template <class Public>
auto refusing_with(const auto& work) {
  if (device::is_stranded()) throw Public(device::kWhyStranded);
  const device::Activity activity;
  try {
    return work();
  } catch (const InputError& error) {
    throw Public(error.what());
  }
}

}  // namespace lockstep::detail
