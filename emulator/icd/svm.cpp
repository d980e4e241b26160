#include <bit>

#include "emulator/check/host_memory.hpp"
#include "emulator/device/recording.hpp"
#include "emulator/icd/checks.hpp"
#include "emulator/icd/shared_commands.hpp"

namespace lockstep::icd {
namespace {

void check_svm_flags(cl_svm_mem_flags flags) {
  constexpr cl_svm_mem_flags kAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
  const cl_svm_mem_flags sharing = flags & ~kAccess;
  if (std::popcount(flags & kAccess) > 1 || sharing & ~(CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS) ||
      sharing == CL_MEM_SVM_ATOMICS) {
    fail(CL_INVALID_VALUE, "the SVM flags {:#x} are unknown or do not go together", flags);
  }
}

}  // namespace
}  // namespace lockstep::icd

using namespace lockstep::icd;
namespace device = lockstep::device;

void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return api_create<Context>(handle, nullptr, [&](const auto& context) {
    check_svm_flags(flags);
    require(std::popcount(alignment) <= 1, CL_INVALID_VALUE, "the alignment is not a power of two");
    auto buffer =
        device::Buffer::allocate(context->memory_limits(), size, alignment, device::Reuse::AfterQuarantine);
    buffer->permission = permission_in(flags);
    if (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) {
      device::record_sharing(buffer->bounds());
    } else {
      track_contents(*buffer);
    }
    return context->shared_memory.add({std::move(buffer)});
  });
}

void clSVMFree(cl_context handle, void* pointer) {
  api_call<Context>(handle, [&](const auto& context) {
    if (pointer && !context->shared_memory.remove(pointer, SharedMemory::Api::Svm)) {
      fail(CL_INVALID_VALUE, "no SVM allocation of this context starts at {}", pointer);
    }
  });
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void* pointers[],
                        void(CL_CALLBACK* free_function)(cl_command_queue, cl_uint, void*[], void*),
                        void* user_data, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return api_enqueue(queue, CL_COMMAND_SVM_FREE, {wait_count, wait_list, event}, [&](const Command& command) {
    require_list(count, pointers, "the list of pointers");
    command.submit([=, owner = command.queue(), copy = std::vector(pointers, pointers + count)]() mutable {
      if (free_function) {
        free_function(queue, count, copy.data(), user_data);
      } else {
        for (void* pointer : copy) owner->context->shared_memory.remove(pointer, SharedMemory::Api::Svm);
      }
      return true;
    });
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* target, const void* source,
                          size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_SVM_MEMCPY, {wait_count, wait_list, event},
      [&](const Command& command) { submit_shared_copy(command, blocking, target, source, size); });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* target, const void* pattern, size_t pattern_size,
                           size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_SVM_MEMFILL, {wait_count, wait_list, event},
      [&](const Command& command) { submit_shared_fill(command, target, size, pattern, pattern_size); });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer,
                       size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return api_enqueue(queue, CL_COMMAND_SVM_MAP, {wait_count, wait_list, event}, [&](const Command& command) {
    check_map_flags(flags);
    require(size > 0, CL_INVALID_VALUE, "a mapping cannot be empty");
    const bool is_coarse =
        lockstep::check::find_tracked(reinterpret_cast<uintptr_t>(pointer)).contents != nullptr;
    submit_map(command, blocking, flags, pointer, size, block_of(command, pointer, size).buffer, is_coarse);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint wait_count, const cl_event* wait_list,
                         cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_SVM_UNMAP, {wait_count, wait_list, event}, [&](const Command& command) {
        require_pointer(pointer, "the SVM pointer");
        command.submit_transfer(false, [=](device::Workers&) { lockstep::check::note_unmapped(pointer); });
      });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers,
                              const size_t* sizes, cl_mem_migration_flags flags, cl_uint wait_count,
                              const cl_event* wait_list, cl_event* event) {
  return api_enqueue(queue, CL_COMMAND_SVM_MIGRATE_MEM, {wait_count, wait_list, event},
                     [&](const Command& command) {
                       require_nonempty_list(count, pointers, "the list of pointers");
                       for (cl_uint i = 0; i < count; ++i) {
                         block_of(command, pointers[i], sizes ? sizes[i] : 0);
                       }
                       check_migration_flags(flags);
                       command.submit({});
                     });
}
