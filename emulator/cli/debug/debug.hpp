#pragma once

#include <string>
#include <vector>

#include "emulator/cli/run.hpp"

namespace lockstep::cli {

struct DebugOptions {
  RunOptions run;
  std::vector<std::string> command;      ///< A host program, in place of a kernel's file.
  std::vector<std::string> own_words;    ///< Our whole command line, without the program's name.
  std::string script;                    ///< Takes the place of the user.
  std::vector<std::string> start_files;  ///< Run before that.
};

/// Returns the exit status.
int run_debugger(const DebugOptions& options, const Config& config);

}  // namespace lockstep::cli
