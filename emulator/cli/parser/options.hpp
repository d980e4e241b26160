#pragma once

#include <CLI/App.hpp>
#include <functional>
#include <string>
#include <vector>

#include "emulator/cli/run.hpp"

// The options that several commands share.

namespace lockstep::cli {

/// An option that takes one value each time it is given. CLI11's own lists would also take the words after
/// it, and would split a value that is in brackets.
CLI::Option* add_repeated(CLI::App& app, const std::string& names, std::vector<std::string>& values,
                          const std::string& syntax, const std::string& help);

/// An option that takes a finite number from 0 up.
void add_amount(CLI::App& app, const std::string& name, const std::string& syntax, const std::string& help,
                const std::function<void(double)>& keep);

// Each of these includes the one before, and returns the option for the file.
CLI::Option* add_source_options(CLI::App& app, SourceOptions& source);
CLI::Option* add_launch_options(CLI::App& app, LaunchOptions& launch);
CLI::Option* add_run_options(CLI::App& command, RunOptions& options);

}  // namespace lockstep::cli
