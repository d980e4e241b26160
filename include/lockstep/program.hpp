#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/device.hpp"
#include "lockstep/export.hpp"

namespace lockstep {
namespace detail {
struct KernelState;
struct ProgramState;
}  // namespace detail

/// A kernel of a program, which it keeps alive. It holds no arguments, so threads can share it.
class LOCKSTEP_API Kernel {
 public:
  const std::string& name() const;
  /// "add(global const float* a, global float* sum, int n)", as far as the program says.
  std::string signature() const;
  /// The size that it requires, or else the device's.
  unsigned subgroup_size() const;
  size_t max_tile_size() const;

 private:
  friend class Program;
  friend detail::Access;
  explicit Kernel(std::shared_ptr<const detail::KernelState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::KernelState> state_;
};

/// OpenCL C, and the file name that messages give it.
struct Source {
  std::string name;
  std::string text;
};

/// Kernels built for a device. Copies are the same program. Thread-safe.
///
/// Whatever makes one throws a BuildError if it cannot. `options` are those of clBuildProgram, but the
/// language is OpenCL C 3.0 unless they say otherwise.
class LOCKSTEP_API Program {
 public:
  static Program from_source(const Device& device, std::string_view text, std::string_view options = {});
  /// Compiles each source by itself, and links them.
  static Program from_sources(const Device& device, const std::vector<Source>& sources,
                              std::string_view options = {});
  /// A compute shader, whose kernel is "main". The options are -D and -I.
  static Program from_glsl(const Device& device, std::string_view text, std::string_view options = {});
  /// OpenCL C, GLSL (.comp or .glsl), SPIR-V (as text, if the name ends in .spvasm), or what `lockstep
  /// compile` wrote.
  static Program from_file(const Device& device, const std::filesystem::path& file,
                           std::string_view options = {});
  static Program from_spirv(const Device& device, std::span<const uint32_t> words);
  /// The bytes of a module, or its assembly text.
  static Program from_spirv(const Device& device, std::string_view module);

  /// The same program for another device, with fresh program-scope variables. The source is not compiled
  /// again, so it keeps the first device's extension macros.
  Program on(const Device& device) const;

  /// Throws an Error that lists the kernels if there is none of this name.
  Kernel kernel(std::string_view name) const;
  std::vector<std::string> kernel_names() const;
  /// The compiler's warnings.
  const std::string& log() const;

 private:
  explicit Program(detail::ProgramState state);

  std::shared_ptr<const detail::ProgramState> state_;
};

}  // namespace lockstep
