#include "emulator/device/checks/suppressions.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <toml++/toml.h>

#include <algorithm>

#include "emulator/device/source_file.hpp"
#include "isa/error.hpp"

namespace lockstep::device {
namespace {

constexpr int64_t kFormat = 1;
constexpr std::array<std::string_view, 6> kKinds = {"bounds", "race", "uninit", "barrier", "subgroup", "api"};

bool matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace

Suppressions::Suppressions(const std::string& path) {
  if (path.empty()) return;
  const auto require = [&](bool holds, const toml::source_region& where, std::string_view complaint) {
    if (!holds)
      throw InputError(fmt::format("{}:{}: {}", path, std::max<uint32_t>(where.begin.line, 1), complaint));
  };
  toml::table file;
  try {
    file = toml::parse(read_file(path));
  } catch (const toml::parse_error& error) {
    require(false, error.source(), error.description());
  }
  const std::optional<int64_t> format = file["version"].value_exact<int64_t>();
  require(format >= 1, {}, fmt::format("suppressions must start with 'version = {}'", kFormat));
  require(format <= kFormat, file["version"].node()->source(),
          fmt::format("version {} is from a later release; this one reads up to {}", *format, kFormat));

  for (const auto& [name, entries] : file) {
    if (name == "version") continue;
    require(name == "suppress" && entries.is_array_of_tables(), entries.source(),
            fmt::format("'{}' stands where [[suppress]] is expected", name.str()));
    for (const toml::node& entry : *entries.as_array()) {
      require(!entry.as_table()->empty(), entry.source(),
              "this entry says nothing, and would suppress everything");
      Rule& rule = rules_.emplace_back();
      for (const auto& [key, value] : *entry.as_table()) {
        if (key == "line") {
          rule.line = value.is_integer() ? value.value_or(0U) : 0;
          require(rule.line != 0, value.source(), "'line' must be a whole number from 1 up");
          continue;
        }
        std::string* pattern = key == "kind"      ? &rule.kind
                               : key == "kernel"  ? &rule.kernel
                               : key == "file"    ? &rule.file
                               : key == "message" ? &rule.message
                                                  : nullptr;
        require(pattern != nullptr, value.source(),
                fmt::format("'{}' is not one of kind, kernel, file, line, message", key.str()));
        require(value.is_string(), value.source(), fmt::format("'{}' must be a string", key.str()));
        *pattern = value.as_string()->get();
        require(key != "kind" || std::ranges::count(kKinds, *pattern) != 0, value.source(),
                fmt::format("'{}' is not one of {}", *pattern, fmt::join(kKinds, ", ")));
      }
    }
  }
}

bool Suppressions::cover(const Diagnostic& diagnostic) const {
  return !diagnostic.fails_launch && std::ranges::any_of(rules_, [&](const Rule& rule) {
    const auto is_named = [&](const auto& place) {
      return (rule.line == 0 || rule.line == place.line) &&
             (matches(rule.file, place.file) || matches("*/" + rule.file, place.file));
    };
    return matches(rule.kind, diagnostic.kind) && matches(rule.kernel, diagnostic.kernel) &&
           matches(rule.message, diagnostic.message) &&
           (is_named(diagnostic) || std::ranges::any_of(diagnostic.notes, is_named));
  });
}

}  // namespace lockstep::device
