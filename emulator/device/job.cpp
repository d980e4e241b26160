#include "emulator/device/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <limits>
#include <span>

#include "emulator/device/allocations.hpp"
#include "emulator/device/dispatch/debugged.hpp"
#include "emulator/device/error.hpp"
#include "emulator/device/journal.hpp"
#include "emulator/device/recording.hpp"
#include "emulator/device/system_memory.hpp"

namespace lockstep::device {
namespace {

constexpr uint64_t kMaxId = std::numeric_limits<uint64_t>::max();

std::string format_size(const Size3& size, unsigned dimensions = 3) {
  return fmt::to_string(fmt::join(std::span(size).first(dimensions), "x"));
}

bool is_empty(const Size3& size) { return std::ranges::count(size, 0) > 0; }

void check_global(const Range& range) {
  uint64_t items = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (__builtin_mul_overflow(items, range.global[axis], &items)) {
      refuse(Problem::GlobalSize, "the global size {} has more than 2^64 work-items",
             format_size(range.global, range.dimensions));
    }
    if (range.offset[axis] > kMaxId - range.global[axis]) {
      refuse(Problem::GlobalOffset, "the global offset {} takes work-item ids past 2^64", range.offset[axis]);
    }
  }
}

void check_local(const Range& range, const Kernel& kernel, const Description& device) {
  const Size3& local = *range.local;
  const frontend::Kernel& signature = kernel.signature();
  const auto shown = [&] { return format_size(local, range.dimensions); };
  if (signature.required_local_size && local != *signature.required_local_size) {
    refuse(Problem::GroupSize, "kernel {} requires the local size {}, not {}", signature.name,
           format_size(*signature.required_local_size), shown());
  }
  if (is_empty(local)) refuse(Problem::GroupSize, "the local size {} is empty", shown());
  const uint64_t most = kernel.max_group_size(device);
  if (std::ranges::max(local) > most || volume(local) > most) {
    refuse(Problem::GroupSize, "the local size {} is past the device's limit of {} work-items in a group",
           shown(), most);
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (local[axis] > device.max_local_size[axis]) {
      refuse(Problem::ItemSize, "the local size {} is past the device's limits of {}", shown(),
             format_size(device.max_local_size));
    }
    if (range.global[axis] % local[axis] != 0 && signature.shader) {
      refuse(
          Problem::GroupSize,
          "a shader runs in whole work-groups, and the size of one, {}, does not divide the global size {}",
          format_size(local), format_size(range.global));
    }
    if (range.global[axis] % local[axis] != 0 && kernel.program().uniform_groups()) {
      refuse(Problem::GroupSize,
             "the local size {} does not divide the global size {}; that needs a program built with "
             "-cl-std=CL2.0 or later, and without -cl-uniform-work-group-size",
             shown(), format_size(range.global, range.dimensions));
    }
  }
}

}  // namespace

bool fails_command(const LaunchResult& result) {
  return std::ranges::any_of(result.diagnostics, &Diagnostic::fails_launch);
}

Job::Job(std::shared_ptr<Device> device, Kernel kernel, const Arguments& arguments, const Range& range)
    : device_(std::move(device)), kernel_(std::move(kernel)) {
  const Description& limits = device_->description();
  launch_.arguments = arguments.capture(limits, buffers_);
  launch_.range = range;
  if (!range.local) launch_.range.local = kernel_.signature().required_local_size;
  check_global(launch_.range);
  if (launch_.range.local && !is_empty(range.global)) check_local(launch_.range, kernel_, limits);
  if (const uint64_t needed = kernel_.local_memory_size(arguments); needed > limits.local_memory) {
    refuse(Problem::Resources, "kernel {} needs {} bytes of local memory, and the device has {}",
           kernel_.signature().name, needed, limits.local_memory);
  }
  launch_.subgroup_size = kernel_.subgroup_size(limits);
  launch_.max_group_size = limits.max_group_size;
  launch_.timeout = limits.timeout > 0 && !is_brief() && !is_debugged() ? limits.timeout : 0;
  launch_.engine = device_->engine();
  launch_.exact_subgroups = is_recording() || is_debugged();
  launch_.find_allocation = find_allocation;
  for (const Argument& argument : launch_.arguments) {
    const auto* pointer = std::get_if<PointerArgument>(&argument);
    if (pointer && pointer->bounds == kSystemMemory) open_system_memory();
  }
}

void Job::open_system_memory() {
  launch_.reaches_system_memory = true;
  launch_.find_allocation = find_allocation_or_system;
}

void Job::heed_pointers_in_structs() {
  const auto unpacked = kernel_.program().executable().unpack(kernel_.index(), launch_);
  if (!unpacked) return;
  for (const Argument& field : std::span(unpacked->launch.arguments).subspan(launch_.arguments.size())) {
    const auto* pointer = std::get_if<PointerArgument>(&field);
    if (pointer && pointer->bounds.base == 0 &&
        bounds_of_host_pointer(reinterpret_cast<const void*>(pointer->offset)) == kSystemMemory)
      return open_system_memory();
  }
}

void Job::record() const {
  if (!is_recording()) return;
  const auto unpacked = kernel_.program().executable().unpack(kernel_.index(), launch_);
  record_launch(unpacked ? unpacked->signature : kernel_.signature(), unpacked ? unpacked->launch : launch_);
}

LaunchResult Job::run() const {
  if (is_empty(launch_.range.global)) return {};
  return device_->checks().launch(kernel_.program(), kernel_.index(), launch_, device_->workers());
}

LaunchResult Job::run_and_report(const Listener& listener) const {
  journal_launch();
  record();
  LaunchResult result = run();
  if (!result.printed.empty()) {
    std::fwrite(result.printed.data(), 1, result.printed.size(), stdout);
    std::fflush(stdout);
  }
  for (const Diagnostic& diagnostic : result.diagnostics) {
    if (kernel_.program().is_news(kernel_.index(), diagnostic)) {
      report_fault(format_diagnostic(diagnostic), listener);
    }
  }
  return result;
}

bool Job::run_as_command(const Listener& listener) const {
  try {
    return !fails_command(run_and_report(listener));
  } catch (const std::exception& error) {
    report_fault(
        fmt::format("lockstep: error: kernel {} cannot run: {}", kernel_.signature().name, error.what()),
        listener);
    return false;
  }
}

}  // namespace lockstep::device
