#pragma once

#include <memory>
#include <vector>

#include "emulator/device/recording.hpp"
#include "emulator/icd/boundary.hpp"

namespace lockstep::icd {

/// The last three parameters of a clEnqueue function.
struct EventParameters {
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* result;
};

/// A command on its way into a queue, with a valid wait list.
class Command {
 public:
  Command(const std::shared_ptr<Queue>& queue, cl_command_type type, const EventParameters& events);

  /// Work that uses memory holds on to this, so that Context::finish_queues() finds it even if it is
  /// released.
  const std::shared_ptr<Queue>& queue() const { return queue_; }
  const std::shared_ptr<Context>& context() const { return queue_->context; }
  const std::shared_ptr<device::Device>& device() const { return queue_->device->core; }
  /// A buffer of this command's context.
  std::shared_ptr<Memory> memory(cl_mem handle) const {
    std::shared_ptr<Memory> buffer = unwrap_in<Memory>(context(), handle);
    buffer->check_is_buffer();
    return buffer;
  }

  /// A blocking command throws if it, or an earlier one that nobody noticed, has failed. `order.at_once` is
  /// for work that costs less to do than to queue.
  void submit(device::Event::Work work, bool blocking = false, device::Queue::Order order = {}) const;

  /// Submits `work(workers)`, which cannot fail, and keeps `buffers` alive until it has run.
  template <class Work, class... Buffers>
  void submit_transfer(bool blocking, const Work& work, const Buffers&... buffers) const {
    submit(
        [work, queue = queue_, buffers...] {
          work(queue->device->core->workers());
          return true;
        },
        blocking);
  }

  /// A marker or barrier without a wait list stands for everything before it.
  void submit_marker(bool is_barrier) const { submit({}, false, {wait_list_.empty(), is_barrier}); }

 private:
  const std::shared_ptr<Queue>& queue_;
  cl_command_type type_;
  std::vector<std::shared_ptr<device::Event>> wait_list_;
  cl_event* result_;
};

/// The error boundary for a clEnqueue function. `body` checks the rest and submits the Command.
template <class Body>
cl_int api_enqueue(cl_command_queue handle, cl_command_type type, const EventParameters& events,
                   const Body& body, const char* function = __builtin_FUNCTION()) {
  return api_call<Queue>(
      handle, [&](const std::shared_ptr<Queue>& queue) { body(Command(queue, type, events)); }, function);
}

// What the commands on buffers, images and shared virtual memory have in common.

inline device::Region to_region(const size_t* triple, const char* name) {
  require_pointer(triple, name);
  return {triple[0], triple[1], triple[2]};
}

/// Each of these gives the work for submit_transfer.
inline auto copy(void* target, const void* source, size_t size, device::Direction direction) {
  return [=](device::Workers& workers) {
    device::copy_bytes(workers, target, source, size);
    device::record_transfer(direction, target, source, size);
  };
}

inline auto copy(const device::PlacedBox& target, const device::PlacedBox& source,
                 device::Direction direction) {
  return [=](device::Workers& workers) {
    device::copy_box(workers, target, source);
    device::record_transfer(direction, target, source);
  };
}

void check_map_flags(cl_map_flags flags);
/// A mapping moves nothing, but a sweep counts one for reading as a read. `owner` may be null.
void submit_map(const Command& command, bool blocking, cl_map_flags flags, const void* address, size_t size,
                const std::shared_ptr<device::Buffer>& owner, bool excludes_kernels = true);
void check_migration_flags(cl_mem_migration_flags flags);
/// `owner` may be null. `position` is what must be a multiple of the pattern's size: an offset or an address.
void submit_fill(const Command& command, void* target, uint64_t position, size_t size, const void* pattern,
                 size_t pattern_size, const std::shared_ptr<device::Buffer>& owner);

}  // namespace lockstep::icd
