#include "emulator/device/checks/suppressions.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "emulator/device/checks/kinds.hpp"
#include "emulator/device/toml_file.hpp"
#include "frontend/names.hpp"

namespace lockstep::device {
namespace {

constexpr int64_t kFormat = 1;
constexpr uint64_t kMostBytes = uint64_t{16} << 20;

/// Reads one file. Its complaints name the place.
class Reader {
 public:
  explicit Reader(const std::string& path) : path_(path) {}

  void check_version(const toml::table& file) const {
    const toml::node* version = file.get("version");
    const int64_t format = file["version"].value_exact<int64_t>().value_or(0);
    if (format < 1) refuse({{1, 1}}, fmt::format("suppressions must start with 'version = {}'", kFormat));
    if (format > kFormat)
      refuse(version->source(),
             fmt::format("version {} is from a later release; this one reads up to {}", format, kFormat));
  }

  uint32_t line(const toml::node& value) const {
    const uint32_t number = value.is_integer() ? value.value_or(0U) : 0;
    if (number == 0) refuse(value.source(), "'line' must be a whole number from 1 up");
    return number;
  }

  std::string text(std::string_view key, const toml::node& value) const {
    if (!value.is_string()) refuse(value.source(), fmt::format("'{}' must be a string", key));
    return value.as_string()->get();
  }

  std::string kind(const toml::node& value) const {
    std::string name = text("kind", value);
    if (std::ranges::count(kFatalKinds, name) != 0)
      refuse(value.source(),
             fmt::format("'{}' faults fail their launch, so they cannot be suppressed", name));
    std::vector<std::string_view> kinds;
    for (const CheckName& each : kCheckNames) {
      if (each.is_kind) kinds.push_back(each.name);
    }
    if (std::ranges::count(kinds, name) == 0)
      refuse(value.source(), fmt::format("'{}' is not one of {}", name, fmt::join(kinds, ", ")));
    return name;
  }

  [[noreturn]] void refuse(const toml::source_region& where, std::string_view complaint) const {
    refuse_toml(path_, where, complaint);
  }

 private:
  const std::string& path_;
};

bool matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace

Suppressions::Suppressions(const std::string& path) {
  if (path.empty()) return;
  const Reader reader(path);
  const auto read_rule = [&](const toml::table& entry) {
    if (entry.empty())
      reader.refuse(entry.source(), "this entry says nothing, and would suppress everything");
    Rule rule;
    for (const auto& [key, value] : entry) {
      if (key == "kind") {
        rule.kind = reader.kind(value);
      } else if (key == "kernel") {
        rule.kernel = reader.text(key, value);
      } else if (key == "file") {
        rule.file = reader.text(key, value);
      } else if (key == "message") {
        rule.message = reader.text(key, value);
      } else if (key == "line") {
        rule.line = reader.line(value);
      } else {
        reader.refuse(value.source(),
                      fmt::format("'{}' is not one of kind, kernel, file, line, message", key.str()));
      }
    }
    return rule;
  };

  const toml::table file = read_toml(path, kMostBytes);
  reader.check_version(file);
  for (const auto& [name, entries] : file) {
    if (name == "version") continue;
    if (name != "suppress" || !entries.is_array_of_tables())
      reader.refuse(entries.source(), fmt::format("'{}' stands where [[suppress]] is expected", name.str()));
    for (const toml::node& entry : *entries.as_array()) rules_.push_back(read_rule(*entry.as_table()));
  }
}

bool Suppressions::cover(const Diagnostic& diagnostic) const {
  return !diagnostic.fails_launch && std::ranges::any_of(rules_, [&](const Rule& rule) {
    const auto is_named = [&](const auto& place) {
      return (rule.line == 0 || rule.line == place.line) &&
             (matches(rule.file, place.file) || matches("*/" + rule.file, place.file));
    };
    // A SYCL kernel's own name is mangled, and messages show another.
    return matches(rule.kind, diagnostic.kind) &&
           (matches(rule.kernel, diagnostic.kernel) ||
            matches(rule.kernel, frontend::brief_name(diagnostic.kernel))) &&
           matches(rule.message, diagnostic.message) &&
           (is_named(diagnostic) || std::ranges::any_of(diagnostic.notes, is_named));
  });
}

}  // namespace lockstep::device
