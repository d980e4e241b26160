#include "emulator/device/checks/toml_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/device/source_file.hpp"
#include "isa/error.hpp"

namespace lockstep::device {
namespace {

/// Each dot in a key is a level of nesting, which toml++ follows by recursion and without a limit.
constexpr size_t kMostDots = 1000;

/// The length of the TOML string that the text starts with; npos if it takes all of the text.
size_t string_length(std::string_view text) {
  const char quote = text[0];
  const bool is_multiline = text.starts_with(std::string(3, quote));
  const std::string_view delimiter = text.substr(0, is_multiline ? 3 : 1);
  for (size_t at = delimiter.size(); at < text.size(); at += quote == '"' && text[at] == '\\' ? 2 : 1) {
    // A multi-line string may have quotes of its own just before its end.
    if (text.substr(at).starts_with(delimiter))
      return is_multiline ? text.find_first_not_of(quote, at) : at + 1;
  }
  return std::string_view::npos;
}

/// The parser takes only UTF-8, but a comment may be in any encoding. Lines keep their numbers.
std::string without_comments(std::string_view rest, const std::string& path) {
  std::string kept;
  for (size_t dots = 0; !rest.empty();) {
    const char first = rest[0];
    const size_t length = first == '#'                    ? rest.find_first_of("\r\n")
                          : first == '"' || first == '\'' ? string_length(rest)
                                                          : 1;
    if (first == '.' && ++dots > kMostDots)
      throw InputError(fmt::format("{}: more than {} dots stand outside quotes", path, kMostDots));
    if (first != '#') kept += rest.substr(0, length);
    rest.remove_prefix(std::min(length, rest.size()));
  }
  return kept;
}

}  // namespace

toml::table read_toml(const std::string& path) {
  return toml::parse(without_comments(read_file(path), path));
}

}  // namespace lockstep::device
