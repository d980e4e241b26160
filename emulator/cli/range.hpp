#pragma once

#include <string_view>

#include "emulator/cli/run.hpp"
#include "emulator/device/dispatch/launch.hpp"

namespace lockstep::cli {

/// From --global or --groups, with --local and --offset if they are given.
device::Range parse_range(const LaunchOptions& options, const frontend::Kernel& kernel);

/// From the text of --local alone.
device::Size3 parse_local(std::string_view local);

}  // namespace lockstep::cli
