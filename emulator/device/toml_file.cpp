#include "emulator/device/toml_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "emulator/device/source_file.hpp"
#include "isa/error.hpp"

namespace lockstep::device {
namespace {

constexpr std::string_view kReplacementCharacter = "\uFFFD";
constexpr ptrdiff_t kMostDotsInLine = 1024;

/// Each dot in a key nests a table. toml++ recurses through those, and limits only the nesting of values.
void check_depth(const std::string& path, std::string_view text) {
  toml::source_index number = 1;
  for (const auto line : std::views::split(text, '\n')) {
    if (std::ranges::count(line, '.') > kMostDotsInLine)
      refuse_toml(path, {{number, 1}}, fmt::format("a line may have at most {} dots", kMostDotsInLine));
    ++number;
  }
}

/// With kReplacementCharacter for whatever is not UTF-8.
std::string as_utf8(const std::string& bytes) {
  using nlohmann::json;
  return json::parse(json(bytes).dump(-1, ' ', false, json::error_handler_t::replace));
}

void refuse_replacements(const std::string& path, const toml::node& node) {
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table) refuse_replacements(path, value);
  } else if (const toml::array* array = node.as_array()) {
    for (const toml::node& element : *array) refuse_replacements(path, element);
  } else if (node.value_or(std::string_view()).find(kReplacementCharacter) != std::string_view::npos) {
    refuse_toml(path, node.source(), "this text is not UTF-8");
  }
}

}  // namespace

toml::table read_toml(const std::string& path, uint64_t most_bytes) {
  const std::string bytes = read_file(path, most_bytes);
  check_depth(path, bytes);
  const std::string text = as_utf8(bytes);
  try {
    toml::table table = toml::parse(text);
    if (text != bytes) refuse_replacements(path, table);
    return table;
  } catch (const toml::parse_error& error) {
    refuse_toml(path, error.source(), error.description());
  }
}

void refuse_toml(const std::string& path, const toml::source_region& place, std::string_view why) {
  throw InputError(fmt::format("{}:{}:{}: {}", path, place.begin.line, place.begin.column, why));
}

}  // namespace lockstep::device
