#pragma once

#include <span>
#include <string>

#include "lockstep/error.hpp"

// The file that the `report` setting names. Its extension chooses its form: .json, .sarif, or .jsonl, to
// which any number of processes may add lines. With an empty path these do nothing. They are thread-safe.

namespace lockstep::device {

/// Throws an InputError unless the extension is one of those.
void check_report_name(const std::string& path);

/// The first call in a process makes the file, so that it exists even if nothing is found. Throws an
/// InputError if it cannot be written.
void start_report(const std::string& path);

/// A fault that the report has already only adds to its count.
void add_to_report(const std::string& path, std::span<const Diagnostic> diagnostics);

/// Adds the faults in a .jsonl file that other processes have written, if it exists.
void merge_into_report(const std::string& path, const std::string& lines_path);

}  // namespace lockstep::device
