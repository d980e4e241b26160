#pragma once

#include <memory>
#include <vector>

#include "emulator/device/device.hpp"
#include "emulator/device/kernel.hpp"
#include "emulator/device/report.hpp"

namespace lockstep::device {

bool fails_command(const LaunchResult& result);

/// A launch that has been checked, with a copy of its arguments. It keeps its buffers alive.
class Job {
 public:
  /// Throws an Error if the range or the arguments do not suit the kernel or the device. If the range has no
  /// local size, the one that the kernel requires is taken. A global size of 0 runs nothing.
  Job(std::shared_ptr<Device> device, Kernel kernel, const Arguments& arguments, const Range& range);

  /// For a buffer that the kernel reaches through a pointer in memory.
  void keep_alive(std::shared_ptr<Buffer> buffer) { buffers_.push_back(std::move(buffer)); }

  /// Lets it follow pointers into system memory, as it may anyway if an argument points there.
  void open_system_memory();
  /// Does that if the kernel takes a system pointer from a struct that is an argument.
  void heed_pointers_in_structs();

  bool is_brief() const { return kernel_.program().executable().is_brief(kernel_.index(), launch_.range); }

  /// The JIT's code for it, as it would be if this were the kernel's first launch.
  std::string list(Listing listing) const {
    return kernel_.program().executable().list(kernel_.index(), listing, launch_);
  }

  /// See Launch::exact_subgroups.
  void keep_subgroups_exact() { launch_.exact_subgroups = true; }

  /// Runs on the calling thread and the device's workers, and writes nothing. Throws as Executable::launch.
  LaunchResult run() const;

  /// The same, but also writes what the kernel printed to standard output, the faults that this kernel has
  /// not shown before to standard error, and the journal.
  LaunchResult run_and_report(const Listener& listener = {}) const;

  /// The same for a queue, where no caller is waiting: an exception is reported too. False if it failed.
  bool run_as_command(const Listener& listener) const;

 private:
  void record() const;

  std::shared_ptr<Device> device_;
  Kernel kernel_;
  std::vector<std::shared_ptr<Buffer>> buffers_;
  Launch launch_;
};

}  // namespace lockstep::device
