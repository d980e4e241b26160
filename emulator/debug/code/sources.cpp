#include "emulator/debug/code/sources.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "emulator/debug/text.hpp"

namespace lockstep::debug {
namespace {

constexpr uintmax_t kLargestSource = 256 << 20;
constexpr size_t kFewestLinesAlike = 3;
constexpr size_t kMostLinesCompared = 200;

/// How many lines are alike around these two, if they are. A host's source may have quotes around each.
size_t lines_alike(const std::vector<std::string>& original, size_t line,
                   const std::vector<std::string>& copy, size_t copied_line) {
  size_t count = 0;
  const auto extend = [&](int step) {
    for (size_t a = line + step, b = copied_line + step, seen = 0;
         a < original.size() && b < copy.size() && seen < kMostLinesCompared; a += step, b += step, ++seen) {
      if (original[a].find(trim(copy[b])) == std::string::npos) return;
      count += trim(copy[b]).empty() ? 0 : 1;
    }
  };
  const std::string_view text = trim(copy[copied_line]);
  if (text.empty() || original[line].find(text) == std::string::npos) return 0;
  extend(-1);
  extend(1);
  return count + 1;
}

}  // namespace

std::string read_source_file(const std::string& path) {
  std::error_code error;
  if (std::filesystem::file_size(path, error) > kLargestSource) return {};
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(text).str();
}

const std::vector<std::string>& Sources::lines(const std::string& file) const {
  const auto [entry, is_new] = lines_.try_emplace(file);
  if (is_new) {
    std::string text = compiled_.contains(file) ? compiled_.at(file) : read_source_file(file);
    if (text.empty() && embedded_.contains(file)) text = embedded_.at(file);
    entry->second = split_lines(text);
  }
  return entry->second;
}

std::string Sources::line(const std::string& file, uint32_t number) const {
  const std::vector<std::string>& all = lines(file);
  return number - 1 < all.size() ? all[number - 1] : "";
}

std::optional<Sources::Line> Sources::find_copy(const std::string& path, uint32_t number) const {
  const std::vector<std::string> original = split_lines(read_source_file(path));
  if (number - 1 >= original.size()) return std::nullopt;
  std::optional<Line> best;
  size_t most = std::min(kFewestLinesAlike, original.size()) - 1;
  for (const auto& [file, text] : compiled_) {
    const std::vector<std::string>& copy = lines(file);
    if (copy == original) return Line{file, number};
    for (uint32_t index = 0; index < copy.size(); ++index) {
      if (const size_t count = lines_alike(original, number - 1, copy, index); count > most) {
        most = count;
        best = {file, index + 1};
      }
    }
  }
  return best;
}

}  // namespace lockstep::debug
