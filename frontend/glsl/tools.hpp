#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "frontend/shader.hpp"

// glslang and SPIRV-Cross are in a module of their own, so that only a process that meets a shader loads
// them.

namespace lockstep::frontend::glsl {

struct Source {
  std::string text;
  /// Names the source in messages and line information. `#include "..."` looks beside it.
  std::string file_name;
  std::vector<std::string> defines;  ///< NAME or NAME=VALUE.
  std::vector<std::string> include_folders;
};

struct Compilation {
  std::vector<uint32_t> spirv;  ///< Empty if there was an error.
  std::string log;
};

/// Thread-safe. Modules must be valid; what cannot be done with one throws an InputError.
class Tools {
 public:
  /// Compiles a compute shader to unoptimised SPIR-V with names and lines.
  virtual Compilation compile(const Source& source) = 0;
  /// The interface of each compute shader.
  virtual std::vector<Shader> reflect(std::span<const uint32_t> module) = 0;
  virtual std::string decompile(std::span<const uint32_t> module, const std::string& entry_point) = 0;

 protected:
  ~Tools() = default;
};

/// Loads the module on first use.
Tools& tools();

}  // namespace lockstep::frontend::glsl
