#pragma once

#include <cstdint>
#include <string>
#include <tuple>

namespace lockstep::frontend {

/// A path that the compiler looked at, and what it found there. Finding nothing counts too: a header that
/// appears there later would hide the one that was used.
struct Dependency {
  enum class Kind : uint8_t {
    Missing,
    Folder,
    Text,     ///< Known by its contents.
    Program,  ///< Known by its size and time, as it is too large to read.
    Unknowable,
  };

  static Dependency on_text(const std::string& path);
  static Dependency on_program(const std::string& path);
  /// On something that cannot be looked at again, such as the time of day or a pipe.
  static Dependency unknowable() { return {{}, Kind::Unknowable}; }

  /// Whether the compiler would find the same now. A relative path is taken from the current directory.
  bool holds() const;

  bool operator==(const Dependency&) const = default;
  auto fields() { return std::tie(path, kind, found); }

  std::string path;
  Kind kind = Kind::Missing;
  std::string found;
};

}  // namespace lockstep::frontend
