// cl_intel_unified_shared_memory. Its three kinds of memory are all the host's, and differ only in name.

#include <bit>

#include "emulator/device/recording.hpp"
#include "emulator/icd/checks.hpp"
#include "emulator/icd/query.hpp"
#include "emulator/icd/shared_commands.hpp"

namespace lockstep::icd {
namespace {

using Type = cl_unified_shared_memory_type_intel;

/// The extension promises only 128, but SYCL programs ask for pages and get them from Intel's drivers.
constexpr cl_uint kMostAlignment = 64 << 10;

cl_mem_alloc_flags_intel allocation_flags(Type type, const cl_mem_properties_intel* given) {
  const std::vector<cl_mem_properties_intel> properties = copy_properties(given, CL_INVALID_PROPERTY);
  cl_mem_alloc_flags_intel flags = 0;
  for (size_t i = 0; i + 1 < properties.size(); i += 2) {
    if (properties[i] != CL_MEM_ALLOC_FLAGS_INTEL)
      fail(CL_INVALID_PROPERTY, "there is no allocation property {:#x}", properties[i]);
    flags = properties[i + 1];
  }
  const cl_mem_alloc_flags_intel placement =
      flags & ~cl_mem_alloc_flags_intel{CL_MEM_ALLOC_WRITE_COMBINED_INTEL};
  const bool is_one_place = placement == CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL ||
                            placement == CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  if (placement != 0 && (type != CL_MEM_TYPE_SHARED_INTEL || !is_one_place))
    fail(CL_INVALID_PROPERTY, "the flags {:#x} are unknown or do not suit this kind of allocation", flags);
  return flags;
}

/// `device` may be null.
void* allocate(Context& context, Type type, std::shared_ptr<Device> device,
               const cl_mem_properties_intel* properties, size_t size, cl_uint alignment) {
  if (std::popcount(alignment) > 1 || alignment > kMostAlignment)
    fail(CL_INVALID_VALUE, "the alignment must be 0 or a power of two up to {}, not {}", kMostAlignment,
         alignment);
  const cl_mem_alloc_flags_intel flags = allocation_flags(type, properties);
  const device::Description& limits = device ? device->description() : context.memory_limits();
  auto buffer = device::Buffer::allocate(limits, size, alignment, device::Reuse::AfterQuarantine);
  if (type == CL_MEM_TYPE_DEVICE_INTEL) {
    track_contents(*buffer);
  } else {
    device::record_sharing(buffer->bounds());
  }
  return context.shared_memory.add({std::move(buffer), type, flags, std::move(device)});
}

void free_block(Context& context, void* pointer) {
  if (pointer && !context.shared_memory.remove(pointer, SharedMemory::Api::Usm))
    fail(CL_INVALID_VALUE, "no USM allocation of this context starts at {}", pointer);
}

Answer allocation_info(const Context& context, const void* pointer, cl_mem_info_intel name) {
  SharedBlock block = context.shared_memory.find(pointer);
  if (!block.is_usm() || pointer == block.buffer->data() + block.buffer->size()) block = {};
  switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL: return value<Type>(block.type);
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return value<void*>(block.buffer ? block.buffer->data() : nullptr);
    case CL_MEM_ALLOC_SIZE_INTEL: return value<size_t>(block.buffer ? block.buffer->size() : 0);
    case CL_MEM_ALLOC_DEVICE_INTEL: return handle(block.device);
    case CL_MEM_ALLOC_FLAGS_INTEL: return value<cl_mem_alloc_flags_intel>(block.flags);
    default: unknown_query(name);
  }
}

}  // namespace
}  // namespace lockstep::icd

using namespace lockstep::icd;

void* clHostMemAllocINTEL(cl_context handle, const cl_mem_properties_intel* properties, size_t size,
                          cl_uint alignment, cl_int* code) {
  return api_create<Context>(handle, code, [&](const auto& context) {
    return allocate(*context, CL_MEM_TYPE_HOST_INTEL, nullptr, properties, size, alignment);
  });
}

void* clDeviceMemAllocINTEL(cl_context handle, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t size, cl_uint alignment, cl_int* code) {
  return api_create<Context>(handle, code, [&](const auto& context) {
    return allocate(*context, CL_MEM_TYPE_DEVICE_INTEL, context->find_device(device), properties, size,
                    alignment);
  });
}

void* clSharedMemAllocINTEL(cl_context handle, cl_device_id device, const cl_mem_properties_intel* properties,
                            size_t size, cl_uint alignment, cl_int* code) {
  return api_create<Context>(handle, code, [&](const auto& context) {
    return allocate(*context, CL_MEM_TYPE_SHARED_INTEL, device ? context->find_device(device) : nullptr,
                    properties, size, alignment);
  });
}

cl_int clMemFreeINTEL(cl_context handle, void* pointer) {
  return api_call<Context>(handle, [&](const auto& context) { free_block(*context, pointer); });
}

cl_int clMemBlockingFreeINTEL(cl_context handle, void* pointer) {
  return api_call<Context>(handle, [&](const auto& context) {
    // Any kernel may come upon the block through a pointer in memory.
    if (context->shared_memory.find(pointer).is_usm()) context->finish_queues();
    free_block(*context, pointer);
  });
}

cl_int clGetMemAllocInfoINTEL(cl_context handle, const void* pointer, cl_mem_info_intel name, size_t capacity,
                              void* data, size_t* size) {
  return api_query<Context>(handle, name, {capacity, data, size}, [&](const Context& context, cl_uint query) {
    return allocation_info(context, pointer, query);
  });
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void* target, const void* pattern, size_t pattern_size,
                             size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_MEMFILL_INTEL, {wait_count, wait_list, event},
      [&](const Command& command) { submit_shared_fill(command, target, size, pattern, pattern_size); });
}

/// From before the extension had fills; some runtimes still look for it.
cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void* target, cl_int value, size_t size,
                            cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const auto byte = static_cast<cl_uchar>(value);
  return clEnqueueMemFillINTEL(queue, target, &byte, 1, size, wait_count, wait_list, event);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void* target, const void* source,
                            size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_MEMCPY_INTEL, {wait_count, wait_list, event},
      [&](const Command& command) { submit_shared_copy(command, blocking, target, source, size); });
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void* pointer, size_t size,
                                cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* wait_list,
                                cl_event* event) {
  return api_enqueue(queue, CL_COMMAND_MIGRATEMEM_INTEL, {wait_count, wait_list, event},
                     [&](const Command& command) {
                       block_of(command, pointer, size);
                       check_migration_flags(flags);
                       command.submit({});
                     });
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void* pointer, size_t size,
                               cl_mem_advice_intel advice, cl_uint wait_count, const cl_event* wait_list,
                               cl_event* event) {
  return api_enqueue(queue, CL_COMMAND_MEMADVISE_INTEL, {wait_count, wait_list, event},
                     [&](const Command& command) {
                       block_of(command, pointer, size);
                       require(advice == 0, CL_INVALID_VALUE, "the extension defines no advice but 0");
                       command.submit({});
                     });
}
