#pragma once

#include <string>
#include <vector>

#include "lockstep/error.hpp"

namespace lockstep::device {

/// The faults that a user has asked not to hear of. docs/check.md describes the file, which every later
/// release must be able to read.
class Suppressions {
 public:
  /// None, if the path is empty. Throws an InputError that names the file and the line.
  explicit Suppressions(const std::string& path);

  /// A fault that fails its launch is never covered.
  bool cover(const Diagnostic& diagnostic) const;

 private:
  struct Rule {
    // Patterns, as a shell has for file names.
    std::string kind = "*";
    std::string kernel = "*";
    std::string file = "*";
    std::string message = "*";
    uint32_t line = 0;  ///< 0 for any.
  };

  std::vector<Rule> rules_;
};

}  // namespace lockstep::device
