#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "lockstep/export.hpp"

namespace lockstep {

/// Another place that has to do with a fault: a caller, the other access of a race, or where a value came
/// from.
struct DiagnosticNote {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string message;
  std::string source;  ///< The text of the line, if it is to be shown.
};

/// Something that a kernel did wrong, at one place in its source.
struct Diagnostic {
  std::string kind;  ///< "bounds", "barrier" and so on.
  std::string file;  ///< Empty, with line 0, if the program has no line information.
  uint32_t line = 0;
  uint32_t column = 0;
  std::string message;  ///< Names the kernel and the work-item.
  bool fails_launch = false;

  // Only a device that checks gives the rest. See docs/check.md.
  std::string kernel;
  std::string source;  ///< The text of the line, if it can be found.
  std::vector<DiagnosticNote> notes;
  uint64_t count = 1;               ///< How often it happened in the launch.
  std::vector<uint64_t> work_item;  ///< The global id of the one that the message names.
  uint32_t subgroup = 0;
  uint32_t lane = 0;
  std::string memory;  ///< Such as "argument 'out'". Empty if the fault is not about memory.
  int64_t offset = 0;  ///< In bytes, from the start of that.
};

/// "FILE:LINE:COLUMN: error: [KIND] message", and on further lines the source and the notes, if any.
LOCKSTEP_API std::string to_string(const Diagnostic& diagnostic);

/// Bad input or a faulty kernel. The message names the cause.
class LOCKSTEP_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A program cannot be read, compiled or linked. The message holds the compiler's log.
class LOCKSTEP_API BuildError : public Error {
 public:
  using Error::Error;
};

/// The extent or the arguments do not suit the kernel or the device. Nothing has run.
class LOCKSTEP_API LaunchError : public Error {
 public:
  using Error::Error;
};

/// A kernel ran, and did something that fails a launch. The message lists the diagnostics.
class LOCKSTEP_API KernelFault : public Error {
 public:
  explicit KernelFault(std::vector<Diagnostic> diagnostics);

  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace lockstep
