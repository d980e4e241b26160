#include "emulator/device/checks/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "emulator/check/checker.hpp"
#include "emulator/device/checks/report_file.hpp"
#include "emulator/device/float_environment.hpp"
#include "emulator/device/program.hpp"
#include "emulator/device/report.hpp"
#include "emulator/device/source_file.hpp"
#include "isa/error.hpp"

namespace lockstep::device {
namespace {

constexpr auto kKindNames = std::to_array<std::pair<std::string_view, Check>>({
    {"all", Check::All},
    {"bounds", Check::Bounds},
    {"race", Check::Race},
    {"uninit", Check::Uninit},
    {"barrier", Check::Barrier},
    {"subgroup", Check::Subgroup},
    {"api", Check::Api},
    {"same-value", Check::SameValue},
    {"none", Check::None},
});

constexpr uintmax_t kLargestSourceShown = 64 << 20;

/// A module may name any file at all.
std::string read_if_plain(const std::string& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable) ||
      std::filesystem::file_size(path, unreadable) > kLargestSourceShown)
    return "";
  try {
    return read_file(path);
  } catch (const InputError&) {
    return "";
  }
}

check::Argument to_checked(const Argument& argument) {
  const auto* pointer = std::get_if<PointerArgument>(&argument);
  if (pointer == nullptr) return {};
  return {{pointer->bounds.base, pointer->bounds.size},
          pointer->offset,
          pointer->permission != Permission::WriteOnly,
          pointer->permission != Permission::ReadOnly};
}

check::Block whole_allocation(const Launch& launch, check::Block part) {
  if (part.base == kSystemMemory.base) return {};
  const std::optional<Allocation> found =
      launch.find_allocation ? launch.find_allocation(part.base) : std::nullopt;
  const bool holds_it =
      found && *found != kSystemMemory && part.base + part.size <= found->base + found->size;
  return holds_it ? check::Block{found->base, found->size} : part;
}

}  // namespace

std::shared_ptr<check::CheckedKernel> ProgramChecks::kernel(const frontend::Program& program, size_t index,
                                                            Check kinds, bool finds_deadlocks) {
  const std::lock_guard lock(mutex_);
  auto& kernel = kernels_[{index, kinds, finds_deadlocks}];
  if (!kernel) kernel = std::make_shared<check::CheckedKernel>(program, index, kinds, finds_deadlocks);
  return kernel;
}

std::string ProgramChecks::source_line(const std::string& file, uint32_t line) {
  if (line == 0) return "";
  const std::lock_guard lock(mutex_);
  if (!sources_.contains(file)) sources_[file] = read_if_plain(file);
  std::string_view rest = sources_[file];
  for (; line > 1 && !rest.empty(); --line)
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  return std::string(rest.substr(0, rest.find_first_of("\r\n")));
}

Checks::Checks(const Config& config)
    : kinds_(config.check & Check::SameValue ? config.check | Check::Race : config.check),
      seed_(config.seed),
      report_(config.report.empty() ? "" : std::filesystem::absolute(config.report)),
      suppressions_(config.suppressions) {
  start_report(report_);
}

LaunchResult Checks::launch(Program& program, size_t kernel, const Launch& launch, Workers& workers) const {
  LaunchResult result = are_on() || seed_ ? launch_checked(program, kernel, launch, workers)
                                          : program.executable().launch(kernel, launch, workers);
  for (Diagnostic& diagnostic : result.diagnostics) {
    diagnostic.kernel = program.kernels()[kernel].name;
    if (!are_on() && !seed_) continue;
    diagnostic.source = program.checks().source_line(diagnostic.file, diagnostic.line);
    for (DiagnosticNote& note : diagnostic.notes)
      note.source = program.checks().source_line(note.file, note.line);
  }
  std::erase_if(result.diagnostics,
                [&](const Diagnostic& diagnostic) { return suppressions_.cover(diagnostic); });
  add_to_report(report_, result.diagnostics);
  return result;
}

LaunchResult Checks::launch_checked(Program& program, size_t kernel, Launch launch, Workers& workers) const {
  const DefaultFloatEnvironment for_folding;
  check::Setup setup{
      .kernel = program.kernels()[kernel].name,
      .kinds = kinds_,
      .dimensions = launch.range.dimensions,
      .global_offset = launch.range.offset,
      .global_size = launch.range.global,
      .subgroup_size = launch.subgroup_size,
      .find_allocation = [&](check::Block part) { return whole_allocation(launch, part); },
      .is_suppressed = [&](const Diagnostic& diagnostic) { return suppressions_.cover(diagnostic); }};
  std::ranges::transform(launch.arguments, std::back_inserter(setup.arguments), to_checked);
  check::Checker checker(*program.checks().kernel(program.linked(), kernel, kinds_, seed_.has_value()),
                         std::move(setup));
  launch.exact_subgroups = true;
  launch.seed = seed_;
  launch.instrumented = checker.instrumented();
  launch.observers[isa::Probe::Checker] = &checker;
  LaunchResult result = program.executable().launch(kernel, launch, workers);
  std::ranges::move(checker.take_diagnostics(), std::back_inserter(result.diagnostics));
  return result;
}

void Checks::report_call(const std::string& message) const {
  static auto* const reported = new std::pair<std::mutex, std::set<std::string>>;
  const Diagnostic diagnostic{.kind = "api", .message = message};
  if (suppressions_.cover(diagnostic)) return;
  const std::lock_guard lock(reported->first);
  if (reported->second.insert(message).second) report_fault(format_diagnostic(diagnostic), {});
  add_to_report(report_, {&diagnostic, 1});
}

Check parse_checks(std::string_view list) {
  if (list == "0" || list == "1") return list == "1" ? Check::All : Check::None;
  Check kinds = Check::None;
  for (const auto word : std::views::split(list, ',')) {
    const std::string_view name(word.begin(), word.end());
    const auto* found = std::ranges::find(kKindNames, name, &decltype(kKindNames)::value_type::first);
    if (found == kKindNames.end())
      throw InputError(
          fmt::format("'{}' is not one of {}", name, fmt::join(std::views::keys(kKindNames), ", ")));
    kinds = kinds | found->second;
  }
  return kinds;
}

std::string format_checks(Check kinds) {
  std::vector<std::string_view> names;
  Check named = Check::None;
  for (const auto& [name, kind] : kKindNames) {
    if ((kinds | kind) != kinds || (named | kind) == named) continue;
    names.push_back(name);
    named = named | kind;
  }
  return fmt::to_string(fmt::join(names, ","));
}

}  // namespace lockstep::device
