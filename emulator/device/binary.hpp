#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/build.hpp"

namespace lockstep::device {

/// Of the stored form, and so of any file that holds a program.
inline constexpr uint64_t kMaxBinarySize = uint64_t{1} << 30;

/// A compiled program. It depends on neither the host nor the subgroup size.
struct Binary {
  /// The numbers are stored.
  enum class Kind : uint32_t { Object = 1, Library = 2, Executable = 3 };

  Kind kind = Kind::Executable;
  /// Whether the local size of a launch must divide its global size, as before OpenCL C 2.0.
  bool uniform_groups = false;
  std::vector<frontend::SpirvWords> modules;
  /// The texts that it was compiled from, by name, for reports to quote. They are not stored.
  std::map<std::string, std::string> sources;
};

/// The stored form, which docs/opencl.md describes. Every later release must be able to read it.
/// Throws an Error if the program is too large to be read back.
std::string write_binary(const Binary& binary);

/// Whether `bytes` start as the stored form does.
bool is_binary(std::string_view bytes);

/// Throws an Error if the bytes are damaged, foreign, too many or from a later format.
Binary read_binary(std::string_view bytes);

}  // namespace lockstep::device
