#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "emulator/device/dispatch/launch.hpp"

namespace lockstep::device {

/// Hears each line that goes to standard error.
using Listener = std::function<void(const std::string&)>;

/// "FILE:LINE:COLUMN: error: [KIND] message", then any source and notes, with no newline at the end.
std::string format_diagnostic(const Diagnostic& diagnostic);

/// Writes a line to standard error. Never throws, even if that is closed.
void print_error(std::string_view line);

/// Writes a line to standard error, notes a fault in the journal, and tells the listener, if any.
void report_fault(const std::string& line, const Listener& listener);

}  // namespace lockstep::device
