#include <unistd.h>

#include <algorithm>

#include "emulator/device/builtin_kernels.hpp"
#include "emulator/icd/query.hpp"

namespace lockstep::icd {
namespace {

constexpr device::Capability kLanguages[] = {
    {"OpenCL C", {1, 0, 0}}, {"OpenCL C", {1, 1, 0}}, {"OpenCL C", {1, 2, 0}}, {"OpenCL C", {3, 0, 0}}};

constexpr device::Capability kIntermediateLanguages[] = {
    {"SPIR-V", {1, 0, 0}}, {"SPIR-V", {1, 1, 0}}, {"SPIR-V", {1, 2, 0}}, {"SPIR-V", {1, 3, 0}},
    {"SPIR-V", {1, 4, 0}}, {"SPIR-V", {1, 5, 0}}, {"SPIR-V", {1, 6, 0}}};

constexpr cl_device_fp_config kFloats = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                        CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

constexpr cl_device_atomic_capabilities kAtomics =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST |
    CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

// cl_ext_float_atomics is newer than Debian 12's headers.
constexpr cl_device_info kSingleAtomicsQuery = 0x4231;
constexpr cl_device_info kDoubleAtomicsQuery = 0x4232;
constexpr cl_device_info kHalfAtomicsQuery = 0x4233;
constexpr cl_bitfield kGlobalFloatAtomics = 0b111;  // Load and store, add, min and max.
constexpr cl_bitfield kFloatAtomics = kGlobalFloatAtomics | kGlobalFloatAtomics << 16;  // And the local ones.

constexpr cl_device_unified_shared_memory_capabilities_intel kUsmAccess =
    CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
    CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
    CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;

/// Programs estimate a device's speed from this, and some divide by it.
constexpr cl_uint kNominalMegahertz = 1000;
constexpr cl_uint kCacheLine = 64;
constexpr size_t kPrintBufferSize = 1 << 20;

Answer intermediate_languages() {
  std::string joined;
  for (const auto& [name, version] : kIntermediateLanguages) {
    joined += fmt::format("{}{}_{}.{}", joined.empty() ? "" : " ", name, version[0], version[1]);
  }
  return text(joined);
}

/// Some hosts do not say how large their caches are.
cl_ulong cache_size() {
  return std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), long{256 << 10}});
}

/// On a device without images, each of these is 0.
Answer image_limit(bool has_images, cl_device_info name) {
  using enum frontend::ImageType;
  const auto count = [&](cl_uint most) { return value<cl_uint>(has_images ? most : 0); };
  const auto size = [&](frontend::ImageType type, size_t axis) {
    return value<size_t>(has_images ? device::max_image_size(type)[axis] : 0);
  };
  switch (name) {
    case CL_DEVICE_IMAGE_SUPPORT: return value<cl_bool>(has_images);
    // More will work, up to the limit on the size of a kernel's arguments.
    case CL_DEVICE_MAX_READ_IMAGE_ARGS: return count(128);
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: return count(64);
    case CL_DEVICE_MAX_SAMPLERS: return count(16);
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return count(1);
    case CL_DEVICE_IMAGE2D_MAX_WIDTH: return size(Plane, 0);
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return size(Plane, 1);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH: return size(Volume, 0);
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT: return size(Volume, 1);
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return size(Volume, 2);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return size(Buffer, 0);
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return size(PlaneArray, 2);
    default: unknown_query(name);
  }
}

Answer device_info(const Device& device, cl_device_info name) {
  const device::Description& facts = device.description();
  const unsigned units = device.core->workers().count();
  switch (name) {
    // Identity
    case CL_DEVICE_TYPE: return value<cl_device_type>(device.type());
    case CL_DEVICE_NAME: return text(facts.name);
    case CL_DEVICE_VENDOR: return text(facts.vendor);
    case CL_DEVICE_VENDOR_ID: return value<cl_uint>(facts.vendor_id);
    case CL_DEVICE_PLATFORM: return handle(Platform::get());
    case CL_DEVICE_PROFILE: return text(Platform::kProfile);
    case CL_DEVICE_VERSION: return text(Platform::kVersion);
    case CL_DEVICE_NUMERIC_VERSION: return value<cl_version>(CL_MAKE_VERSION(3, 0, 0));
    case CL_DRIVER_VERSION: return text(LOCKSTEP_VERSION);
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return text("v0000-01-01-00");  // Not certified.
    case CL_DEVICE_REFERENCE_COUNT: return value<cl_uint>(device.references());
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: return value<cl_bool>(CL_TRUE);

    // Languages
    case CL_DEVICE_EXTENSIONS: return names(facts.extensions());
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return names_with_versions(facts.extensions());
    case CL_DEVICE_OPENCL_C_VERSION: return text("OpenCL C 1.2 Lockstep");
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR: return value<cl_version>(CL_MAKE_VERSION(1, 2, 0));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return names_with_versions(kLanguages);
    case CL_DEVICE_OPENCL_C_FEATURES: return names_with_versions(facts.language_features());
    case CL_DEVICE_IL_VERSION: return intermediate_languages();
    case CL_DEVICE_ILS_WITH_VERSION: return names_with_versions(kIntermediateLanguages);
    case CL_DEVICE_BUILT_IN_KERNELS: return names(device::builtin_kernels(), ";");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return names_with_versions(device::builtin_kernels());

    // Execution
    case CL_DEVICE_MAX_COMPUTE_UNITS: return value<cl_uint>(units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return value<cl_uint>(kNominalMegahertz);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return value<cl_uint>(facts.max_local_size.size());
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return value<std::array<size_t, 3>>(facts.max_local_size);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return value<size_t>(facts.max_group_size);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return value<size_t>(facts.subgroup_size);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      return value<cl_uint>((facts.max_group_size - 1) / facts.subgroup_sizes.front() + 1);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
      return list<size_t>({facts.subgroup_sizes.begin(), facts.subgroup_sizes.end()});
    case CL_DEVICE_MAX_PARAMETER_SIZE: return value<size_t>(facts.max_parameters_size);
    case CL_DEVICE_EXECUTION_CAPABILITIES: return value<cl_device_exec_capabilities>(CL_EXEC_KERNEL);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
      return value<cl_command_queue_properties>(Queue::kSupportedFlags);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return value<size_t>(1);
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return value<size_t>(kPrintBufferSize);

    // Arithmetic. The lanes are the vector dimension, so scalar code is best.
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return value<cl_uint>(1);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return value<cl_uint>(facts.fp16 ? 1 : 0);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return value<cl_uint>(facts.fp64 ? 1 : 0);
    case CL_DEVICE_HALF_FP_CONFIG: return value<cl_device_fp_config>(facts.fp16 ? kFloats : 0);
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return value<cl_device_fp_config>(kFloats | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case CL_DEVICE_DOUBLE_FP_CONFIG: return value<cl_device_fp_config>(facts.fp64 ? kFloats : 0);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
      return value<cl_bitfield>(CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR |
                                CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
      return value<cl_device_integer_dot_product_acceleration_properties_khr>({});  // No faster than by hand.

    // Memory
    case CL_DEVICE_ADDRESS_BITS: return value<cl_uint>(64);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return value<cl_uint>(device::kBufferAlignment * 8);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return value<cl_uint>(device::kBufferAlignment);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return value<cl_ulong>(facts.global_memory);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return value<cl_ulong>(facts.max_allocation);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return value<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return value<cl_uint>(kCacheLine);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return value<cl_ulong>(cache_size());
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return value<cl_bool>(CL_FALSE);
    case CL_DEVICE_LOCAL_MEM_TYPE: return value<cl_device_local_mem_type>(CL_LOCAL);
    case CL_DEVICE_LOCAL_MEM_SIZE: return value<cl_ulong>(facts.local_memory);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return value<cl_ulong>(facts.max_constant_buffer);
    case CL_DEVICE_MAX_CONSTANT_ARGS: return value<cl_uint>(facts.max_parameters_size / sizeof(cl_mem) / 2);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return value<size_t>(facts.max_variable_size);
    case CL_DEVICE_SVM_CAPABILITIES:
      return value<cl_device_svm_capabilities>(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
                                               CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                                               CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS);
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL: return value<cl_bitfield>(kUsmAccess);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return value<cl_device_atomic_capabilities>(kAtomics);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      return value<cl_device_atomic_capabilities>(kAtomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    case kSingleAtomicsQuery: return value<cl_bitfield>(kFloatAtomics);
    case kDoubleAtomicsQuery: return value<cl_bitfield>(facts.fp64 && facts.atomic64 ? kFloatAtomics : 0);
    case kHalfAtomicsQuery: return value<cl_bitfield>(0);
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
      return value<cl_uint>(0);  // That of the type.

    // Partitions
    case CL_DEVICE_PARENT_DEVICE: return handle(device.parent);
    case CL_DEVICE_PARTITION_TYPE: return list(device.partition);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return value<cl_uint>(units > 1 ? units : 0);
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return value<cl_device_affinity_domain>(0);
    case CL_DEVICE_PARTITION_PROPERTIES:
      if (units == 1) return value<cl_device_partition_property>(0);
      return list<cl_device_partition_property>({CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS});

    case CL_DEVICE_PIPE_SUPPORT: return value<cl_bool>(CL_TRUE);
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE: return value<cl_uint>(facts.max_packet_size);
    // More of either will work, but programs size their loops and tables from these.
    case CL_DEVICE_MAX_PIPE_ARGS: return value<cl_uint>(16);
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: return value<cl_uint>(1024);

    // Device-side enqueue is absent, which OpenCL 3.0 spells with zeros.
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return value<cl_uint>(0);
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES: return value<cl_bitfield>(0);

    default: return image_limit(facts.images, name);
  }
}

}  // namespace
}  // namespace lockstep::icd

using namespace lockstep::icd;

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void* data, size_t* size) {
  return api_query<Device>(device, name, {capacity, data, size}, device_info);
}
