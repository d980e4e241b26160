#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "emulator/device/kernel.hpp"

namespace lockstep::cli {

struct SourceOptions {
  std::string file;
  std::string kernel;  ///< May be empty.
  std::vector<std::string> defines;
  std::vector<std::string> include_folders;
  std::string build_options;
};

struct LoadedSource {
  device::Binary binary;
  std::shared_ptr<device::Program> program;
};

/// Builds OpenCL C, GLSL, SPIR-V (binary or text) or a program binary. The compiler's log goes to standard
/// error.
LoadedSource load_source(const SourceOptions& options, const device::Description& device);

/// The one that the options name, or else all.
std::span<const frontend::Kernel> listed_kernels(const device::Program& program, const SourceOptions& source);

/// The one that the options name, or else the program's only one.
device::Kernel choose_kernel(const std::shared_ptr<device::Program>& program, const SourceOptions& source);

}  // namespace lockstep::cli
