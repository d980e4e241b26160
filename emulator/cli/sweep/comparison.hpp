#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "emulator/device/recording.hpp"

namespace lockstep::cli {

/// Buffers are given as patterns: see names_buffer().
struct ComparisonRules {
  std::vector<std::string> ignored;
  std::vector<std::string> unordered;
  std::optional<double> relative_tolerance;
  std::optional<double> absolute_tolerance;

  /// A sentence on how values of these types compare; empty if none is a float.
  std::string describe_tolerance(const device::Recording& recording) const;
};

/// Whether a pattern, which may hold the wildcards * and ?, matches "kernel.parameter" or its ending.
bool names_buffer(const std::string& pattern, const std::string& name);

/// A sentence on the first difference, by the name of each buffer that has one.
using BufferDifferences = std::map<std::string, std::string>;

BufferDifferences compare_recordings(const device::Recording& actual, const device::Recording& reference,
                                     const ComparisonRules& rules);

/// The names of the buffers that were read back, in order of their first read.
std::vector<std::string> buffer_names(const device::Recording& recording);

bool is_ignored(const std::string& name, const ComparisonRules& rules);

}  // namespace lockstep::cli
