#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::frontend {

struct BuildOptions {
  unsigned language_version = 120;  ///< As __OPENCL_C_VERSION__.
  bool debug = false;
  bool relaxes_maths = false;
  /// Safe to hand to clang: none loads code or writes a file.
  std::vector<std::string> clang_arguments;
};

/// Throws an InputError that names the first option that OpenCL does not define.
BuildOptions parse_build_options(std::string_view text);

}  // namespace lockstep::frontend
