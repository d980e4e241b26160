#pragma once

#include <string>
#include <vector>

#include "emulator/cli/run.hpp"
#include "lockstep/config.hpp"

namespace lockstep::cli {

struct CompileOptions {
  LaunchOptions launch;  ///< That the listed code is for. All but the source may be left out.
  std::string emit = "binary";
  std::string output;
  bool explains = false;  ///< In place of `emit`.
};

/// The choices for CompileOptions::emit.
std::vector<std::string> output_forms();

void compile(const CompileOptions& options, const Config& config);

}  // namespace lockstep::cli
