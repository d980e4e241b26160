// How a kernel is given SVM, USM and system memory: as arguments, or as memory that it reaches through other
// memory.

#include <span>

#include "emulator/device/system_memory.hpp"
#include "emulator/icd/boundary.hpp"
#include "emulator/icd/kernel.hpp"

namespace lockstep::icd {
namespace {

void set_pointer(Kernel& kernel, cl_uint index, const void* pointer) {
  const std::shared_ptr<device::Buffer> owner = kernel.context->shared_memory.find(pointer).buffer;
  const std::lock_guard lock(kernel.mutex);
  if (!owner) return kernel.arguments.set_host_pointer(index, pointer);
  kernel.arguments.set_buffer(index, owner, static_cast<const std::byte*>(pointer) - owner->data());
}

bool read_flag(size_t size, const void* data) {
  require(size == sizeof(cl_bool), CL_INVALID_VALUE, "the value must be a cl_bool");
  return *static_cast<const cl_bool*>(data) != CL_FALSE;
}

Kernel::Indirect read_pointers(const Context& context, size_t size, const void* data) {
  require(size % sizeof(void*) == 0, CL_INVALID_VALUE, "the value must be an array of pointers");
  Kernel::Indirect indirect;
  for (const void* pointer : std::span(static_cast<void* const*>(data), size / sizeof(void*))) {
    if (const std::shared_ptr<device::Buffer> owner = context.shared_memory.find(pointer).buffer) {
      indirect.buffers.emplace_back(owner);
    } else if (device::bounds_of_host_pointer(pointer) == device::kSystemMemory) {
      indirect.system = true;
    }
  }
  return indirect;
}

Kernel::Indirect read_setting(const Context& context, cl_kernel_exec_info name, size_t size,
                              const void* data) {
  require(data || size == 0, CL_INVALID_VALUE, "the value is null");
  switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL: return read_pointers(context, size, data);
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM: return {.system = read_flag(size, data)};
    // SYCL sets this for every kernel, and is free to pass a captured pointer inside a struct.
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL: return {.system_in_structs = read_flag(size, data)};
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
      read_flag(size, data);  // A kernel can reach every live allocation in any case.
      return {};
    default: fail(CL_INVALID_VALUE, "a kernel has no setting {:#x}", name);
  }
}

}  // namespace
}  // namespace lockstep::icd

using namespace lockstep::icd;

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void* pointer) {
  return api_call<Kernel>(handle, [&](const auto& kernel) { set_pointer(*kernel, index, pointer); });
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel handle, cl_uint index, const void* pointer) {
  return api_call<Kernel>(handle, [&](const auto& kernel) { set_pointer(*kernel, index, pointer); });
}

cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* data) {
  return api_call<Kernel>(handle, [&](const auto& kernel) {
    Kernel::Indirect indirect = read_setting(*kernel->context, name, size, data);
    const std::lock_guard lock(kernel->mutex);
    kernel->indirect[name] = std::move(indirect);
  });
}
