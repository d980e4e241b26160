#include "emulator/debug/code/symbols.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <set>

#include "emulator/debug/code/instrument.hpp"
#include "emulator/debug/error.hpp"
#include "emulator/debug/text.hpp"
#include "frontend/names.hpp"
#include "isa/verify.hpp"

namespace lockstep::debug {
namespace {

/// Whether `given` is the name, or is that without its namespaces or its template arguments.
bool is_name_of(std::string_view given, std::string_view name) {
  const auto matches = [&](std::string_view full) {
    return full == given ||
           (full.ends_with(given) && full.substr(0, full.size() - given.size()).ends_with("::"));
  };
  if (matches(name)) return true;
  int depth = 0;
  for (size_t end = name.size(); name.ends_with('>') && end-- > 0;) {
    depth += name[end] == '>' ? 1 : name[end] == '<' ? -1 : 0;
    if (depth == 0) return matches(name.substr(0, end));
  }
  return false;
}

/// Template arguments can run to pages.
std::string shortened(const std::string& name) {
  constexpr size_t kLongest = 80;
  const size_t arguments = name.find('<');
  if (name.size() <= kLongest || arguments == std::string::npos) return name;
  const size_t end = name.rfind('>');
  return name.substr(0, arguments) + "<...>" + name.substr(end == std::string::npos ? name.size() : end + 1);
}

struct LineLocation {
  std::string file;
  uint32_t number = 0;
};

std::optional<LineLocation> parse_line(const std::string& location) {
  const size_t start = location.rfind(':') + 1;
  LineLocation parsed{location.substr(0, start == 0 ? 0 : start - 1)};
  const char* end = location.data() + location.size();
  const auto result = std::from_chars(location.data() + start, end, parsed.number);
  return result.ptr == end && result.ec == std::errc() ? std::optional(parsed) : std::nullopt;
}

/// How many scopes lie between a position and a variable that it can see.
std::optional<unsigned> distance(const SourceVariable& variable, const SourcePosition& position) {
  if (variable.scope != nullptr && variable.inlined_at != position.inlined_at) return std::nullopt;
  unsigned steps = 0;
  for (const SourceScope* scope = position.scope; scope != variable.scope; scope = scope->parent, ++steps) {
    if (scope == nullptr) return std::nullopt;
  }
  return steps;
}

}  // namespace

Symbols::Symbols(std::span<const frontend::SpirvWords> modules, Sources::Texts compiled,
                 frontend::Program& program)
    : sources_(std::move(compiled), info_.texts) {
  program = frontend::build_annotated_program(modules, info_);
  has_lines_ = std::ranges::any_of(info_.notes, [](const frontend::DebugNote& note) {
    return note.kind == frontend::DebugNote::Kind::Line;
  });
  if (!has_lines_) sources_.add(kListingName, annotate_instructions(program.module, info_));
  const std::vector<const Site*> starts = instrument(program, info_, sources_, sites_);
  isa::verify(program.module, isa::Form::Portable);

  const auto add_file = [&](const Site* site) {
    if (site != nullptr && site->starts_line && std::ranges::count(files_, *site->position->file) == 0)
      files_.push_back(*site->position->file);
  };
  for (size_t index = 0; index < starts.size(); ++index) {
    kernels_.push_back(
        {program.kernels[index].name, frontend::brief_name(program.kernels[index].name), starts[index]});
    add_file(starts[index]);
  }
  for (const Site& site : sites_) add_file(&site);
  for (uint32_t index = 0; index < info_.variables.size(); ++index)
    variables_by_name_.emplace(info_.variables[index].name, index);
}

std::optional<std::string> Symbols::find_file(const std::string& name) const {
  if (name.empty()) return files_.empty() ? std::nullopt : std::optional(files_.front());
  if (std::ranges::count(files_, name) != 0) return name;
  for (const std::string& file : files_) {
    std::error_code error;
    if (file.ends_with("/" + name) || std::filesystem::equivalent(file, name, error)) return file;
  }
  return std::nullopt;
}

std::optional<Sources::Line> Symbols::find_line(const std::string& location) const {
  if (const std::optional<LineLocation> parsed = parse_line(location)) {
    if (const auto file = find_file(parsed->file)) return Sources::Line{*file, parsed->number};
    return sources_.find_copy(parsed->file, parsed->number);
  }
  const Found found = find_function(location);
  if (found.sites.empty()) return std::nullopt;
  return Sources::Line{*found.sites[0]->position->file, found.sites[0]->position->line};
}

Symbols::Found Symbols::find(const std::string& location) const {
  const std::optional<LineLocation> parsed = parse_line(location);
  if (!parsed) return find_function(location);
  if (const auto line = find_line(location)) return find_code(*line);
  if (files_.empty()) return {.absence = "The program has no lines."};
  return {.absence = fmt::format("No kernel code comes from a file named {}. The files are: {}.",
                                 parsed->file, fmt::join(files_, ", "))};
}

Symbols::Found Symbols::find_code(const Sources::Line& line) const {
  std::map<uint32_t, std::vector<const Site*>> later;
  std::set<const SourceScope*> begun;
  for (const Site& site : sites_) {
    if (!site.starts_line || *site.position->file != line.file) continue;
    const SourceScope& function = site.position->scope->function();
    if (site.position->line >= line.number) later[site.position->line].push_back(&site);
    if (site.position->line <= line.number || (function.line != 0 && function.line <= line.number))
      begun.insert(&function);
  }
  for (auto& [number, sites] : later) {
    std::erase_if(sites,
                  [&](const Site* site) { return !begun.contains(&site->position->scope->function()); });
    if (!sites.empty()) return {sites};
  }
  if (const size_t count = sources_.lines(line.file).size(); count != 0 && line.number > count)
    return {.absence =
                fmt::format("There is no line {} in {}, which has {}.", line.number, line.file, count)};
  std::string absence =
      fmt::format("Line {} of {} is in no function that a kernel uses.", line.number, line.file);
  if (!later.empty()) absence += fmt::format(" The next line with code is {}.", later.begin()->first);
  return {.absence = absence};
}

Symbols::Found Symbols::find_function(const std::string& name) const {
  // In FILE:FUNCTION, the file adds nothing.
  const size_t colon = name.find(':');
  if (colon != std::string::npos && colon != 0 && find_file(name.substr(0, colon)))
    return find_function(name.substr(colon + 1));

  std::set<const Site*> sites;
  std::vector<std::string> names;
  for (const Kernel& kernel : kernels_) {
    if (kernel.start != nullptr && (kernel.name == name || is_name_of(name, kernel.readable_name)))
      sites.insert(kernel.start);
    names.push_back(kernel.readable_name);
  }
  std::set<std::pair<const SourceScope*, const SourcePosition*>> seen;
  for (const Site& site : sites_) {
    if (site.kind != Site::Kind::Line) continue;
    const SourceScope& function = site.position->scope->function();
    if (!seen.emplace(&function, site.position->inlined_at).second) continue;
    if (is_name_of(name, function.name)) sites.insert(&site);
    names.push_back(function.name);
  }
  if (!sites.empty()) return {{sites.begin(), sites.end()}};
  return {.absence = fmt::format("No kernel or function is named \"{}\".{}", name, suggestion(name, names))};
}

Place Symbols::place(const SourcePosition* position) const {
  if (position == nullptr) return {};
  return {shortened(frontend::brief_name(position->scope->function().name)), *position->file, position->line,
          sources_.line(*position->file, position->line)};
}

std::vector<uint32_t> Symbols::variables_at(const SourcePosition& position) const {
  std::multimap<unsigned, uint32_t> by_distance;
  for (uint32_t index = 0; index < info_.variables.size(); ++index) {
    if (const auto steps = distance(info_.variables[index], position)) by_distance.emplace(*steps, index);
  }
  std::vector<uint32_t> visible;
  visible.reserve(by_distance.size());
  for (const auto& [steps, index] : by_distance) visible.push_back(index);
  return visible;
}

std::optional<uint32_t> Symbols::find_variable(const std::string& name,
                                               const SourcePosition& position) const {
  // One that has been declared by now, and may still be in scope, hides the others; of those, the nearest and
  // then the latest.
  std::optional<std::tuple<bool, bool, unsigned, int64_t, uint32_t>> best;
  for (auto [entry, end] = variables_by_name_.equal_range(name); entry != end; ++entry) {
    const SourceVariable& variable = info_.variables[entry->second];
    const auto steps = distance(variable, position);
    if (!steps) continue;
    const std::tuple rank(variable.line > position.line,
                          variable.last_line != 0 && variable.last_line < position.line, *steps,
                          -int64_t{variable.line}, entry->second);
    if (!best || rank < *best) best = rank;
  }
  return best ? std::optional(std::get<4>(*best)) : std::nullopt;
}

const SourceType* Symbols::find_type(const std::string& name) const {
  const auto found = std::ranges::find(info_.types, name, &SourceType::name);
  return found != info_.types.end() ? &*found : nullptr;
}

std::optional<Value> Symbols::find_enumerator(const std::string& name) const {
  for (const SourceType& type : info_.types) {
    for (const auto& [number, label] : type.enumerators) {
      if (label == name) return make_integer(type, number);
    }
  }
  return std::nullopt;
}

}  // namespace lockstep::debug
