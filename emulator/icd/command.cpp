#include "emulator/icd/command.hpp"

#include <bit>
#include <span>

#include "emulator/device/recording.hpp"
#include "emulator/device/transfer.hpp"
#include "emulator/icd/checks.hpp"

namespace lockstep::icd {

Command::Command(const std::shared_ptr<Queue>& queue, cl_command_type type, const EventParameters& events)
    : queue_(queue), type_(type), result_(events.result) {
  require_list(events.wait_count, events.wait_list, "the wait list", CL_INVALID_EVENT_WAIT_LIST);
  for (cl_event handle : std::span(events.wait_list, events.wait_count)) {
    wait_list_.push_back(unwrap_in<Event>(context(), handle, CL_INVALID_EVENT_WAIT_LIST)->core);
  }
}

void Command::submit(device::Event::Work work, bool blocking, device::Queue::Order order) const {
  using enum device::Event::Status;
  // With an event the application could tell, and might not expect its callback to run as it is being set.
  order.at_once = blocking || (order.at_once && !result_);
  std::shared_ptr<device::Event> progress = queue_->core.enqueue(std::move(work), wait_list_, order);
  if (blocking) {
    const device::Event::Status status = progress->wait();
    if (status == Cancelled) {
      queue_->core.take_failure();  // This call reports it.
      fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event in the wait list failed");
    }
    require(status == Complete, Event::kFaulted, "the command failed");
    queue_->report_failure();
  }
  if (!result_) return;
  const auto event = std::make_shared<Event>(context());
  event->queue = queue_;
  event->type = type_;
  event->core = std::move(progress);
  *result_ = publish(event);
}

void check_map_flags(cl_map_flags flags) {
  if (flags != CL_MAP_WRITE_INVALIDATE_REGION && flags & ~(CL_MAP_READ | CL_MAP_WRITE)) {
    fail(CL_INVALID_VALUE, "{:#x} are not valid flags for a map", flags);
  }
}

void submit_map(const Command& command, bool blocking, cl_map_flags flags, const void* address, size_t size,
                const std::shared_ptr<device::Buffer>& owner, bool excludes_kernels) {
  const bool is_recorded = device::is_recording() && flags & CL_MAP_READ;
  if (!is_recorded && !checks_for(Check::Uninit | Check::Api)) return command.submit({}, blocking);
  const auto take_effect = [=](device::Workers&) {
    if (is_recorded) device::record_read(address, size);
    note_mapping(address, size, flags, excludes_kernels);
  };
  command.submit_transfer(blocking, take_effect, owner);
}

void check_migration_flags(cl_mem_migration_flags flags) {
  if (flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)) {
    fail(CL_INVALID_VALUE, "{:#x} are not valid flags for a migration", flags);
  }
}

void submit_fill(const Command& command, void* target, uint64_t position, size_t size, const void* pattern,
                 size_t pattern_size, const std::shared_ptr<device::Buffer>& owner) {
  require_pointer(pattern, "the pattern");
  if (!std::has_single_bit(pattern_size) || pattern_size > sizeof(cl_long16)) {
    fail(CL_INVALID_VALUE, "a pattern's size must be a power of two up to 128, not {}", pattern_size);
  }
  if (position % pattern_size != 0 || size % pattern_size != 0) {
    fail(CL_INVALID_VALUE, "the start and size of a fill must be multiples of the pattern's {} bytes",
         pattern_size);
  }
  const auto* first = static_cast<const std::byte*>(pattern);
  command.submit_transfer(
      false,
      [=, copy = std::vector(first, first + pattern_size)](device::Workers& workers) {
        device::fill_bytes(workers, target, copy, size);
      },
      owner);
}

}  // namespace lockstep::icd
