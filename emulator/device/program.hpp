#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emulator/device/binary.hpp"
#include "emulator/device/checks/checks.hpp"
#include "emulator/device/description.hpp"
#include "emulator/device/dispatch/executable.hpp"
#include "frontend/opencl_c/compiler.hpp"

namespace lockstep::device {

/// The words of an options string, for finding flags in it. Quotes mean nothing here.
std::vector<std::string> split_options(const std::string& options);
bool asks_for_uniform_groups(const std::string& options);

struct Compilation {
  Binary binary;  ///< An object.
  std::string log;
};

/// Compiles OpenCL C with the device's extensions, which replace those in the request. Throws an Error,
/// BuildOptions or Build, whose message is the log.
Compilation compile(const Description& device, frontend::CompileRequest request);

/// Gathers objects and libraries into one binary. Their symbols are resolved when it becomes a Program.
Binary combine(std::span<const Binary> parts, Binary::Kind kind);

/// A linked program, with its own program-scope variables. Thread-safe.
class Program {
 public:
  /// Throws an InputError if the binary is invalid, leaves a symbol undefined or needs what the device lacks.
  Program(const Description& device, const Binary& binary);

  const frontend::Program& linked() const { return *linked_; }
  const std::vector<frontend::Kernel>& kernels() const { return linked_->kernels; }
  std::vector<std::string> kernel_names() const;
  /// The index in kernels(). Throws an Error that lists the kernels if there is none of this name.
  size_t find_kernel(std::string_view name) const;

  bool uniform_groups() const { return uniform_groups_; }
  /// Bytes in program-scope variables of the global address space.
  uint64_t variables_size() const;
  Executable& executable() { return executable_; }
  ProgramChecks& checks() { return checks_; }

  /// True the first time that it is asked about this kind of fault at this place in this kernel.
  bool is_news(size_t kernel, const Diagnostic& diagnostic);

 private:
  /// What makes two faults the same.
  struct Fault {
    size_t kernel;
    std::string kind;
    std::string file;
    uint32_t line;
    uint32_t column;
    bool fails_launch;   ///< Tells a write from a read at one place.
    uint32_t note_line;  ///< Such as that of a race's other access.

    auto operator<=>(const Fault&) const = default;
  };

  std::shared_ptr<const frontend::Program> linked_;
  bool uniform_groups_;
  Executable executable_;
  ProgramChecks checks_;
  std::mutex mutex_;
  std::set<Fault> reported_;
};

}  // namespace lockstep::device
