#pragma once

#include "emulator/cli/source.hpp"
#include "lockstep/config.hpp"

namespace lockstep::cli {

/// Describes the device that `config` gives, and how the OpenCL loader finds it.
void print_info(const Config& config);

/// Lists the entry points of a file, with what each takes.
void print_module_info(const SourceOptions& source, const Config& config);

}  // namespace lockstep::cli
