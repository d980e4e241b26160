#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::debug {

/// The text of a program's files: as it was compiled, or else as it is on disk, or else as the module has it.
class Sources {
 public:
  using Texts = std::map<std::string, std::string>;
  struct Line {
    std::string file;
    uint32_t number;
  };

  Sources(Texts compiled, const Texts& embedded) : compiled_(std::move(compiled)), embedded_(embedded) {}

  void add(const std::string& file, std::string text) { compiled_[file] = std::move(text); }

  /// Empty if the file is not to be had.
  const std::vector<std::string>& lines(const std::string& file) const;
  std::string line(const std::string& file, uint32_t number) const;

  /// Where a line of a file on disk is in what was compiled. A host program hands over text without its
  /// file's name, and the file may be a kernel's or may be the host's own source.
  std::optional<Line> find_copy(const std::string& path, uint32_t number) const;

 private:
  Texts compiled_;
  const Texts& embedded_;
  mutable std::map<std::string, std::vector<std::string>> lines_;
};

/// Empty unless it is an ordinary file of a source's size that can be read.
std::string read_source_file(const std::string& path);

}  // namespace lockstep::debug
