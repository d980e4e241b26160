#pragma once

#include <cstdint>
#include <string_view>

// Limits on a job in a helper process. The compilers cannot be unwound, so a job that meets one ends its
// process.

namespace lockstep::frontend {

struct JobLimits {
  unsigned gibibytes;
  unsigned processor_seconds;
};

/// Applies these, and a limit on the stack, to this process. Each call starts the time anew.
void begin_job(JobLimits limits);

/// Ends the job. `what` is such as "200 levels of includes". Safe in a signal handler.
[[noreturn]] void refuse_past_limit(std::string_view what);
[[noreturn]] void refuse_for_memory();

/// Counts the text that a compiler reads. A header counts each time that it is included.
class SourceMeter {
 public:
  void add_file(uint64_t size);

 private:
  uint64_t files_ = 0;
  uint64_t bytes_ = 0;
};

}  // namespace lockstep::frontend
