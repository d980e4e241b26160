#pragma once

#include <string>
#include <vector>

#include "emulator/cli/process/process.hpp"
#include "tests/bench/measurement.hpp"

namespace lockstep::bench {

struct Platform {
  std::string name;
  cli::Environment environment;

  /// From NAME ICD [VARIABLE=VALUE...].
  static Platform parse(const std::vector<std::string>& words);
  Platform with(const std::string& variable, const std::string& value) const;
};

std::filesystem::path program_beside_us(const std::string& name);

/// Where platforms keep compiled code, in place of the user's own folder. It starts empty.
using Cache = cli::TemporaryDirectory;

/// Takes each measurement in a process of its own, so that one failure spoils one cell.
class Runner {
 public:
  explicit Runner(double timeout_seconds) : timeout_(timeout_seconds) {}

  /// `words` name a probe and give its arguments.
  Measurement probe(const Platform& platform, const std::vector<std::string>& words, const Cache& cache = {});
  /// Runs any program. What it prints is the detail, and each line "NAME : NUMBER" of that is a figure. The
  /// first word of the last other line, which is its heading, goes before the name.
  Measurement run(const Platform& platform, const std::vector<std::string>& command, const Cache& cache = {});

  int failures(const Platform& platform) { return failures_[platform.name]; }

 private:
  Measurement execute(const Platform& platform, const std::vector<std::string>& command,
                      const Cache& cache) const;
  /// If it failed, says so and counts it.
  Measurement report_failure(Measurement measurement, const Platform& platform,
                             const std::vector<std::string>& what);

  std::chrono::duration<double> timeout_;
  std::map<std::string, int> failures_;
};

/// The child's side of Runner::probe. The first word is the file for the result.
void serve_probe(const std::vector<std::string>& words);

}  // namespace lockstep::bench
