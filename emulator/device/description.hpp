#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/device/cache/disk_cache.hpp"
#include "lockstep/config.hpp"

namespace lockstep::device {

/// Of every allocation, and of a sub-buffer's offset: the size of a long16.
inline constexpr uint64_t kBufferAlignment = 128;

/// An extension, or an optional feature of OpenCL C 3.0.
struct Capability {
  std::string_view name;
  std::array<unsigned, 3> version;
};

/// What a device says about itself. Builds and launches are held to these limits; sizes are in bytes.
struct Description {
  std::string name = "Lockstep";
  std::string vendor = "Lockstep";
  uint32_t vendor_id = 0;
  DeviceType type = DeviceType::Gpu;

  /// The sizes that a kernel may require, in rising order.
  std::vector<unsigned> subgroup_sizes = {1, 2, 4, 8, 16, 32, 64, 128};
  /// For the kernels that require none.
  unsigned subgroup_size = 32;

  uint64_t max_group_size = 1024;
  /// For a kernel that names its local size in the source.
  uint64_t max_required_group_size = 1024;
  std::array<uint64_t, 3> max_local_size = {1024, 1024, 1024};
  uint64_t local_memory = 64 << 10;
  uint64_t max_constant_buffer = 64 << 20;
  uint64_t max_parameters_size = 4096;
  uint64_t max_variable_size = 64 << 20;  ///< Of one program-scope variable.
  uint32_t max_packet_size = 64 << 10;    ///< Of a pipe.
  uint64_t global_memory = 0;
  uint64_t max_allocation = 0;

  bool fp16 = true;
  bool fp64 = true;
  bool atomic64 = true;
  bool images = true;

  double timeout = 0;  ///< Of one launch, in seconds; 0 for none.
  DiskCache cache;     ///< For what is built for the device.

  /// Some faults that are otherwise refused are let through, for these to report where they happen.
  Check check = Check::None;

  std::vector<Capability> extensions() const;
  std::vector<Capability> language_features() const;

  /// Throws an InputError that names the valid sizes, unless `size` is one. `asker` starts the message.
  void check_subgroup_size(unsigned size, std::string_view asker) const;
};

/// Config::devices, or the number of profiles if that is greater.
unsigned device_count(const Config& config);

/// Device number `index` of those that `config` asks for. Throws an InputError for a bad setting.
Description describe(const Config& config, unsigned index = 0);

}  // namespace lockstep::device
