#pragma once

#include <string>
#include <vector>

#include "emulator/cli/data/compare.hpp"
#include "emulator/cli/error.hpp"
#include "emulator/cli/source.hpp"
#include "lockstep/config.hpp"

namespace lockstep::cli {

/// One launch of one kernel, in the user's words.
struct LaunchOptions {
  SourceOptions source;
  std::string global;
  std::string groups;
  std::string local;
  std::string offset;
  std::vector<std::string> arguments;
  std::vector<std::string> expectations;  ///< NAME=VALUE
};

struct RunOptions {
  LaunchOptions launch;
  std::vector<std::string> prints;
  std::vector<std::string> saves;  ///< NAME=FILE
  Tolerance tolerance;
  bool in_full = false;
  bool quiet = false;
};

ExitStatus run(const RunOptions& options, const Config& config);

}  // namespace lockstep::cli
