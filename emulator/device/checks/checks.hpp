#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "emulator/device/checks/suppressions.hpp"
#include "emulator/device/dispatch/executable.hpp"

namespace lockstep::check {
class CheckedKernel;
}

namespace lockstep::device {

class Program;

/// What checks keep of one program. Thread-safe.
class ProgramChecks {
 public:
  /// `sources` are the texts, by name, of files that may not be on disk.
  explicit ProgramChecks(std::map<std::string, std::string> sources) : sources_(std::move(sources)) {}

  std::shared_ptr<check::CheckedKernel> kernel(const frontend::Program& program, size_t index, Check kinds,
                                               bool finds_deadlocks);
  /// Empty if it cannot be found.
  std::string source_line(const std::string& file, uint32_t line);

 private:
  std::mutex mutex_;
  std::map<std::string, std::string> sources_;
  std::map<std::tuple<size_t, Check, bool>, std::shared_ptr<check::CheckedKernel>> kernels_;
};

/// A device's settings for finding and reporting faults.
class Checks {
 public:
  /// Throws an InputError if the suppressions cannot be read or the report cannot be written.
  explicit Checks(const Config& config);

  bool wants(Check kinds) const { return kinds_ & kinds; }
  bool are_on() const { return kinds_ != Check::None; }

  /// As Executable::launch(), with whatever checks are asked for.
  LaunchResult launch(Program& program, size_t kernel, const Launch& launch, Workers& workers) const;

  /// Reports a host call that failed, unless the same has been.
  void report_call(const std::string& message) const;

 private:
  LaunchResult launch_checked(Program& program, size_t kernel, Launch launch, Workers& workers) const;

  Check kinds_;
  std::optional<uint64_t> seed_;
  std::string report_;
  Suppressions suppressions_;
};

/// These two are for the `check` setting. The first throws an InputError that names the valid choices.
Check parse_checks(std::string_view list);
std::string format_checks(Check kinds);

}  // namespace lockstep::device
