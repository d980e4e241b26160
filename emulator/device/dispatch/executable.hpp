#pragma once

#include <memory>
#include <string>

#include "emulator/device/cache/disk_cache.hpp"
#include "emulator/device/dispatch/launch.hpp"
#include "emulator/device/dispatch/listing.hpp"
#include "emulator/device/dispatch/workers.hpp"
#include "frontend/program.hpp"

namespace lockstep::device {

/// A program made ready to launch: its variables, and the code compiled for it so far. Thread-safe.
/// Kernels are named by their index in Program::kernels.
class Executable {
 public:
  explicit Executable(std::shared_ptr<const frontend::Program> program, DiskCache cache = {});
  ~Executable();

  /// Runs on the calling thread and on `workers`, and returns when all work-groups are done. Throws
  /// std::bad_alloc, or an InputError if the kernel is past one of our limits.
  LaunchResult launch(size_t kernel, const Launch& launch, Workers& workers);

  /// A launch as it is run, with the fields that the kernel reads from its structs as further arguments.
  struct Unpacked {
    const frontend::Kernel& signature;
    Launch launch;
  };
  /// Nothing if there are no such fields.
  std::optional<Unpacked> unpack(size_t kernel, const Launch& launch) const;

  /// Whether the launch is sure to end within microseconds, once its code is ready.
  bool is_brief(size_t kernel, const Range& range) const;

  /// The code that serves launches with this local size, whatever their arguments.
  std::string list(size_t kernel, Listing listing, const Size3& local, unsigned subgroup_size) const;
  /// The code that this launch would get if it were the first.
  std::string list(size_t kernel, Listing listing, const Launch& launch) const;

  /// A program-scope variable in global memory.
  std::optional<Allocation> find_variable(std::string_view name) const;

  /// Bytes of local memory in the kernel's own variables.
  uint64_t local_memory_size(size_t kernel) const;
  /// Bytes of private memory that a work-item needs.
  uint64_t private_memory_size(size_t kernel) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lockstep::device
