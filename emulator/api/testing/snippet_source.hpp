#pragma once

#include <span>
#include <string>
#include <vector>

#include "lockstep/launch.hpp"

// A snippet becomes a function, which a kernel or a shader of one work-group calls in the active lanes.
// Either takes the results, a byte of mask for each lane, the inputs and the memories, in that order.

namespace lockstep::detail {

struct SnippetSource {
  Type result;
  std::span<const std::string> snippets;
  std::string preamble;
  bool is_masked = false;
  /// Each with its name.
  std::span<const Argument> inputs;
  std::span<const Argument> memories;
};

inline constexpr const char* kSnippetKernel = "snippet";

std::string as_opencl_c(const SnippetSource& source);
/// The tile sets the number of lanes. Local memory is declared, not passed.
std::string as_glsl(const SnippetSource& source);

}  // namespace lockstep::detail
