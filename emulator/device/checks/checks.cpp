#include "emulator/device/checks/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "emulator/check/checker.hpp"
#include "emulator/debug/code/sources.hpp"
#include "emulator/device/checks/kinds.hpp"
#include "emulator/device/checks/report_file.hpp"
#include "emulator/device/float_environment.hpp"
#include "emulator/device/program.hpp"
#include "emulator/device/report.hpp"
#include "isa/error.hpp"

namespace lockstep::device {
namespace {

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
  if (!sources_.contains(file)) sources_[file] = debug::read_source_file(file);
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
  const bool is_checked = are_on() || seed_;
  LaunchResult result = is_checked ? launch_checked(program, kernel, launch, workers)
                                   : program.executable().launch(kernel, launch, workers);
  for (Diagnostic& diagnostic : result.diagnostics) {
    diagnostic.kernel = program.kernels()[kernel].name;
    if (!is_checked) continue;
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
  // Never destroyed, since calls may still be made while the process exits.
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
    const auto* found = std::ranges::find(kCheckNames, name, &CheckName::name);
    if (found == kCheckNames.end())
      throw InputError(fmt::format("'{}' is not one of {}", name,
                                   fmt::join(std::views::transform(kCheckNames, &CheckName::name), ", ")));
    kinds = kinds | found->checks;
  }
  return kinds;
}

std::string format_checks(Check kinds) {
  std::vector<std::string_view> names;
  Check named = Check::None;
  for (const auto& [name, checks, is_kind] : kCheckNames) {
    const bool is_wanted = (kinds | checks) == kinds;
    const bool is_named = (named | checks) == named;
    if (!is_wanted || is_named) continue;
    names.push_back(name);
    named = named | checks;
  }
  return fmt::to_string(fmt::join(names, ","));
}

}  // namespace lockstep::device
