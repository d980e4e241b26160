#include <span>

#include "emulator/check/host_memory.hpp"
#include "emulator/device/recording.hpp"
#include "emulator/device/transfer.hpp"
#include "emulator/icd/command.hpp"

namespace lockstep::icd {
namespace {

using device::Direction;

device::Box to_box(const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch) {
  const device::Box box(to_region(origin, "an origin"), to_region(region, "the region"), row_pitch,
                        slice_pitch);
  if (slice_pitch % box.row_pitch() != 0) {
    fail(CL_INVALID_VALUE, "the slice pitch {} is not a multiple of the row pitch {}", slice_pitch,
         box.row_pitch());
  }
  return box;
}

device::PlacedBox place(const Memory& memory, const device::Box& box) {
  return {memory.core->at(box.offset(), box.extent()), box};
}

device::PlacedBox place(const void* host, const device::Box& box) {
  require_pointer(host, "the host pointer");
  return {static_cast<std::byte*>(const_cast<void*>(host)) + box.offset(), box};
}

}  // namespace
}  // namespace lockstep::icd

using namespace lockstep::icd;
namespace device = lockstep::device;

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void* host, cl_uint wait_count, const cl_event* wait_list,
                           cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_READ_BUFFER, {wait_count, wait_list, event}, [&](const Command& command) {
        const std::shared_ptr<Memory> source = command.memory(buffer);
        require_pointer(host, "the host pointer");
        source->check_host_may_read();
        command.submit_transfer(blocking, copy(host, source->core->at(offset, size), size, Direction::ToHost),
                                source->core);
      });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void* host, cl_uint wait_count, const cl_event* wait_list,
                            cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_WRITE_BUFFER, {wait_count, wait_list, event}, [&](const Command& command) {
        const std::shared_ptr<Memory> target = command.memory(buffer);
        require_pointer(host, "the host pointer");
        target->check_host_may_write();
        command.submit_transfer(
            blocking, copy(target->core->at(offset, size), host, size, Direction::FromHost), target->core);
      });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source_buffer, cl_mem target_buffer,
                           size_t source_offset, size_t target_offset, size_t size, cl_uint wait_count,
                           const cl_event* wait_list, cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_COPY_BUFFER, {wait_count, wait_list, event}, [&](const Command& command) {
        const std::shared_ptr<Memory> source = command.memory(source_buffer);
        const std::shared_ptr<Memory> target = command.memory(target_buffer);
        const std::byte* from = source->core->at(source_offset, size);
        std::byte* to = target->core->at(target_offset, size);
        require(!device::overlap(from, to, size), CL_MEM_COPY_OVERLAP, "the source and the target overlap");
        command.submit_transfer(false, copy(to, from, size, Direction::OnDevice), source->core, target->core);
      });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               const size_t* buffer_origin, const size_t* host_origin, const size_t* region,
                               size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void* host, cl_uint wait_count,
                               const cl_event* wait_list, cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_READ_BUFFER_RECT, {wait_count, wait_list, event}, [&](const Command& command) {
        const std::shared_ptr<Memory> source = command.memory(buffer);
        const auto from = place(*source, to_box(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch));
        const auto to = place(host, to_box(host_origin, region, host_row_pitch, host_slice_pitch));
        source->check_host_may_read();
        command.submit_transfer(blocking, copy(to, from, Direction::ToHost), source->core);
      });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t* buffer_origin, const size_t* host_origin, const size_t* region,
                                size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                                size_t host_slice_pitch, const void* host, cl_uint wait_count,
                                const cl_event* wait_list, cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_WRITE_BUFFER_RECT, {wait_count, wait_list, event}, [&](const Command& command) {
        const std::shared_ptr<Memory> target = command.memory(buffer);
        const auto from = place(host, to_box(host_origin, region, host_row_pitch, host_slice_pitch));
        const auto to = place(*target, to_box(buffer_origin, region, buffer_row_pitch, buffer_slice_pitch));
        target->check_host_may_write();
        command.submit_transfer(blocking, copy(to, from, Direction::FromHost), target->core);
      });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source_buffer, cl_mem target_buffer,
                               const size_t* source_origin, const size_t* target_origin, const size_t* region,
                               size_t source_row_pitch, size_t source_slice_pitch, size_t target_row_pitch,
                               size_t target_slice_pitch, cl_uint wait_count, const cl_event* wait_list,
                               cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_COPY_BUFFER_RECT, {wait_count, wait_list, event}, [&](const Command& command) {
        const std::shared_ptr<Memory> source = command.memory(source_buffer);
        const std::shared_ptr<Memory> target = command.memory(target_buffer);
        const auto from = place(*source, to_box(source_origin, region, source_row_pitch, source_slice_pitch));
        const auto to = place(*target, to_box(target_origin, region, target_row_pitch, target_slice_pitch));
        require(source != target || from.box.row_pitch() == to.box.row_pitch() ||
                    from.box.slice_pitch() == to.box.slice_pitch(),
                CL_INVALID_VALUE,
                "within one buffer, the source and the target cannot differ in both pitches");
        require(!device::overlap(from, to), CL_MEM_COPY_OVERLAP, "the source and the target overlap");
        command.submit_transfer(false, copy(to, from, Direction::OnDevice), source->core, target->core);
      });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint wait_count, const cl_event* wait_list,
                           cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_FILL_BUFFER, {wait_count, wait_list, event}, [&](const Command& command) {
        const std::shared_ptr<device::Buffer> target = command.memory(buffer)->core;
        submit_fill(command, target->at(offset, size), offset, size, pattern, pattern_size, target);
      });
}

// A buffer is host memory already, so mapping and migration move nothing. They only take their turn.

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                         size_t offset, size_t size, cl_uint wait_count, const cl_event* wait_list,
                         cl_event* event, cl_int* code) {
  return api_create<Queue>(queue, code, [&](const auto& owner) -> void* {
    const Command command(owner, CL_COMMAND_MAP_BUFFER, {wait_count, wait_list, event});
    const std::shared_ptr<Memory> memory = command.memory(buffer);
    check_map_flags(flags);
    require(size > 0, CL_INVALID_VALUE, "a mapping cannot be empty");
    std::byte* const address = memory->core->at(offset, size);
    memory->check_host_may_map(flags);
    submit_map(command, blocking, flags, address, size, memory->core);
    memory->add_mapping(address);
    return address;
  });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* address, cl_uint wait_count,
                               const cl_event* wait_list, cl_event* event) {
  return api_enqueue(
      queue, CL_COMMAND_UNMAP_MEM_OBJECT, {wait_count, wait_list, event}, [&](const Command& command) {
        const std::shared_ptr<Memory> memory = unwrap_in<Memory>(command.context(), buffer);
        memory->remove_mapping(address);
        // The host may use the mapping until this command runs, even if it has released the buffer.
        command.submit_transfer(
            false, [=](device::Workers&) { lockstep::check::note_unmapped(address); }, memory->core);
      });
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem* buffers,
                                  cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* wait_list,
                                  cl_event* event) {
  return api_enqueue(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, {wait_count, wait_list, event},
                     [&](const Command& command) {
                       require_nonempty_list(count, buffers, "the list of memory objects");
                       for (cl_mem buffer : std::span(buffers, count))
                         unwrap_in<Memory>(command.context(), buffer);
                       check_migration_flags(flags);
                       command.submit({});
                     });
}
