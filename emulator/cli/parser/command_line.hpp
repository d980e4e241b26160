#pragma once

#include <string>
#include <vector>

namespace lockstep::cli {

/// Parses the words that follow "lockstep", runs their command and returns its exit status. Bad usage throws
/// an InputError.
int run_command_line(std::vector<std::string> words);

}  // namespace lockstep::cli
