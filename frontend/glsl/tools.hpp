#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "frontend/shader.hpp"

// glslang runs in a helper process, and SPIRV-Cross is in a module of its own. Only a process that meets a
// shader starts the one or loads the other.

namespace lockstep::frontend::glsl {

struct Source {
  std::string text;
  /// Names the source in messages and line information. `#include "..."` looks beside it.
  std::string file_name;
  std::vector<std::string> defines;  ///< NAME or NAME=VALUE.
  std::vector<std::string> include_folders;

  auto fields() { return std::tie(text, file_name, defines, include_folders); }
};

struct Compilation {
  std::vector<uint32_t> spirv;  ///< Empty if there was an error.
  std::string log;

  auto fields() { return std::tie(spirv, log); }
};

/// Thread-safe. Modules must be valid; what cannot be done with one throws an InputError.
class Tools {
 public:
  /// Compiles a compute shader to unoptimised SPIR-V with names and lines.
  Compilation compile(const Source& source);
  /// The interface of each compute shader.
  virtual std::vector<Shader> reflect(std::span<const uint32_t> module) = 0;
  virtual std::string decompile(std::span<const uint32_t> module, const std::string& entry_point) = 0;

 protected:
  ~Tools() = default;
};

/// Loads the module on first use.
Tools& tools();

}  // namespace lockstep::frontend::glsl
