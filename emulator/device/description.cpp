#include "emulator/device/description.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "emulator/device/dispatch/jit_module.hpp"
#include "emulator/device/profiles.hpp"
#include "emulator/device/settings.hpp"
#include "emulator/engine/host.hpp"
#include "isa/error.hpp"

namespace lockstep::device {
namespace {

struct Row {
  std::string_view name;
  bool Description::* needs = nullptr;
  bool Description::* also_needs = nullptr;
  unsigned major_version = 0;  ///< If it differs from that of the other rows.
};

constexpr Row kExtensions[] = {
    {"cl_khr_icd"},
    {"cl_khr_il_program"},
    {"cl_khr_extended_versioning"},
    {"cl_khr_create_command_queue"},
    {"cl_khr_spirv_linkonce_odr"},
    {"cl_khr_spirv_no_integer_wrap_decoration"},
    {"cl_khr_expect_assume"},
    {"cl_khr_byte_addressable_store"},
    {"cl_khr_extended_bit_ops"},
    {.name = "cl_khr_integer_dot_product", .major_version = 2},
    {"cl_khr_fp16", &Description::fp16},
    {"cl_khr_fp64", &Description::fp64},
    {"cl_khr_global_int32_base_atomics"},
    {"cl_khr_global_int32_extended_atomics"},
    {"cl_khr_local_int32_base_atomics"},
    {"cl_khr_local_int32_extended_atomics"},
    {"cl_khr_int64_base_atomics", &Description::atomic64},
    {"cl_khr_int64_extended_atomics", &Description::atomic64},
    {"cl_ext_float_atomics"},
    {"cl_khr_3d_image_writes", &Description::images},
    {"cl_khr_depth_images", &Description::images},
    {"cl_khr_image2d_from_buffer", &Description::images},
    {"cl_khr_subgroups"},
    {"cl_khr_subgroup_extended_types"},
    {"cl_khr_subgroup_non_uniform_vote"},
    {"cl_khr_subgroup_ballot"},
    {"cl_khr_subgroup_non_uniform_arithmetic"},
    {"cl_khr_subgroup_shuffle"},
    {"cl_khr_subgroup_shuffle_relative"},
    {"cl_khr_subgroup_clustered_reduce"},
    {"cl_khr_subgroup_rotate"},
    {"cl_intel_subgroups"},
    {"cl_intel_subgroups_char"},
    {"cl_intel_subgroups_short"},
    {"cl_intel_subgroups_long"},
    {"cl_intel_required_subgroup_size"},
    {"cl_intel_unified_shared_memory"},
    {"cl_intel_devicelib_assert"},
};

constexpr Row kLanguageFeatures[] = {
    {"__opencl_c_int64"},
    {"__opencl_c_fp64", &Description::fp64},
    {"__opencl_c_atomic_order_acq_rel"},
    {"__opencl_c_atomic_order_seq_cst"},
    {"__opencl_c_atomic_scope_device"},
    {"__opencl_c_atomic_scope_all_devices"},
    {"__opencl_c_ext_fp32_global_atomic_add"},
    {"__opencl_c_ext_fp32_global_atomic_min_max"},
    {"__opencl_c_ext_fp32_local_atomic_add"},
    {"__opencl_c_ext_fp32_local_atomic_min_max"},
    {"__opencl_c_ext_fp64_global_atomic_add", &Description::fp64, &Description::atomic64},
    {"__opencl_c_ext_fp64_global_atomic_min_max", &Description::fp64, &Description::atomic64},
    {"__opencl_c_ext_fp64_local_atomic_add", &Description::fp64, &Description::atomic64},
    {"__opencl_c_ext_fp64_local_atomic_min_max", &Description::fp64, &Description::atomic64},
    {"__opencl_c_integer_dot_product_input_4x8bit"},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed"},
    {"__opencl_c_generic_address_space"},
    {"__opencl_c_images", &Description::images},
    {"__opencl_c_3d_image_writes", &Description::images},
    {"__opencl_c_read_write_images", &Description::images},
    {"__opencl_c_pipes"},
    {"__opencl_c_program_scope_global_variables"},
    {"__opencl_c_subgroups"},
    {"__opencl_c_work_group_collective_functions"},
};

std::vector<Capability> available(std::span<const Row> rows, const Description& device,
                                  unsigned major_version) {
  const auto has = [&](bool Description::* feature) { return !feature || device.*feature; };
  std::vector<Capability> capabilities;
  for (const Row& row : rows) {
    if (has(row.needs) && has(row.also_needs))
      capabilities.push_back({row.name, {row.major_version ? row.major_version : major_version, 0, 0}});
  }
  return capabilities;
}

uint64_t physical_memory() { return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

}  // namespace

std::vector<Capability> Description::extensions() const { return available(kExtensions, *this, 1); }

std::vector<Capability> Description::language_features() const {
  return available(kLanguageFeatures, *this, 3);
}

void Description::check_subgroup_size(unsigned size, std::string_view asker) const {
  if (std::ranges::find(subgroup_sizes, size) != subgroup_sizes.end()) return;
  throw InputError(fmt::format("{} subgroups of size {}, but the device's sizes are {}", asker, size,
                               fmt::join(subgroup_sizes, ", ")));
}

unsigned device_count(const Config& config) {
  return std::max<unsigned>(config.devices, split_profiles(config.profile).size());
}

Description describe(const Config& config, unsigned index) {
  validate(config);
  Description device;
  device.type = config.device_type;
  device.check = config.check;
  device.timeout = config.timeout;
  device.cache = DiskCache(config);
  // These refuse a bad variable now, and not in a launch.
  engine::host_simd();
  requested_tools();
  // Programs size their data from these, and the host needs room for its own copy.
  device.global_memory = physical_memory() / 2;
  device.max_allocation = device.global_memory / 2;
  if (const std::vector<std::string> profiles = split_profiles(config.profile); !profiles.empty()) {
    apply_profile(profiles[index % profiles.size()], device);
  }
  device.subgroup_size = config.subgroup_size.value_or(device.subgroup_size);
  device.check_subgroup_size(device.subgroup_size, "the settings ask for");
  return device;
}

}  // namespace lockstep::device
