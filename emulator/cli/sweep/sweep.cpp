#include "emulator/cli/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "emulator/cli/files.hpp"
#include "emulator/cli/sweep/report.hpp"
#include "emulator/cli/sweep/variants.hpp"
#include "emulator/cli/text.hpp"

namespace lockstep::cli {
namespace {

// The default limits on a run, in seconds. Once one has passed, its time says what to expect of the others,
// though the narrowest subgroups can be many times slower.
constexpr double kKernelTimeout = 60;
constexpr double kCommandTimeout = 600;
constexpr double kShortestTimeout = 20;
constexpr double kSlowdownAllowed = 100;

double first_timeout(const SweepOptions& options) {
  if (!options.timeout) return options.command.empty() ? kKernelTimeout : kCommandTimeout;
  return *options.timeout == 0 ? std::numeric_limits<double>::infinity() : *options.timeout;
}

/// A kernel's file is swept as a command too, so that a hang can be ended.
std::vector<std::string> run_command(const SweepOptions& options) {
  const LaunchOptions& launch = options.launch;
  std::vector<std::string> command{std::filesystem::read_symlink("/proc/self/exe"), "run", "--quiet"};
  const auto add = [&](std::string_view option, const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      if (!value.empty()) command.push_back(fmt::format("--{}={}", option, value));
    }
  };
  add("kernel", {launch.source.kernel});
  add("define", launch.source.defines);
  add("include", launch.source.include_folders);
  add("build-options", {launch.source.build_options});
  add("global", {launch.global});
  add("groups", {launch.groups});
  add("local", {launch.local});
  add("offset", {launch.offset});
  add("arg", launch.arguments);
  add("expect", launch.expectations);
  if (const auto relative = options.rules.relative_tolerance) add("rtol", {fmt::to_string(*relative)});
  if (const auto absolute = options.rules.absolute_tolerance) add("atol", {fmt::to_string(*absolute)});
  command.insert(command.end(), {"--", launch.source.file});
  return command;
}

class Sweep {
 public:
  explicit Sweep(const SweepOptions& options)
      : options_(options),
        of_file_(options.command.empty()),
        command_(of_file_ ? run_command(options) : options.command),
        timeout_(first_timeout(options)),
        findings_(options.rules) {}

  ExitStatus run(const std::vector<Variant>& variants) {
    for (const Variant& variant : variants) {
      const std::string step = fmt::format("[{}/{}]", &variant - variants.data() + 1, variants.size());
      Trial trial = run_step(step, variant);
      // Between sizes the input cannot turn from bad to good, but between profiles it can.
      if (was_refused(trial) && options_.profiles.empty()) return show_refusal(trial);
      if (findings_.has_reference() || !trial.problem().empty()) {
        findings_.add(std::move(trial));
        continue;
      }
      if (!options_.timeout) timeout_ = std::max(kShortestTimeout, kSlowdownAllowed * trial.seconds);
      try_as_reference(std::move(trial), run_step(step, variant, " again"));
    }
    const std::vector<Group>& groups = findings_.groups();
    if (std::ranges::all_of(groups, [&](const Group& group) { return was_refused(group.trials.front()); }))
      return show_refusal(groups.front().trials.front());
    return conclude(variants.size());
  }

 private:
  Trial run_step(const std::string& step, const Variant& variant, std::string_view suffix = "") const {
    Trial trial = run_trial(command_, variant, timeout_);
    if (was_refused(trial) && options_.profiles.empty()) return trial;
    const std::string problem = trial.problem();
    fmt::print(stderr, "{} size {}{}: {} in {:.2f} s{}{}\n", step, trial.label, suffix,
               counted(trial.recording.launches, "launch", "launches"), trial.seconds,
               problem.empty() ? "" : ", ", problem);
    return trial;
  }

  bool was_refused(const Trial& trial) const {
    return of_file_ && trial.termination ==
                           Termination{Termination::Kind::Exited, static_cast<int>(ExitStatus::BadInput)};
  }

  static ExitStatus show_refusal(const Trial& trial) {
    fmt::print(stderr, "{}", trial.output);
    return ExitStatus::BadInput;
  }

  void try_as_reference(Trial trial, Trial repeat) {
    if (!repeat.problem().empty()) return findings_.add(std::move(repeat));
    check_patterns("--ignore", options_.rules.ignored, trial);
    check_patterns("--unordered", options_.rules.unordered, trial);
    findings_.set_reference(std::move(trial), repeat);
  }

  /// A command may read a buffer at some sizes only, so for one this is no more than a warning.
  void check_patterns(std::string_view option, const std::vector<std::string>& patterns,
                      const Trial& trial) const {
    const std::vector<std::string> names = buffer_names(trial.recording);
    for (const std::string& pattern : patterns) {
      if (std::ranges::any_of(names, [&](const std::string& name) { return names_buffer(pattern, name); }))
        continue;
      const std::string message =
          fmt::format("{} {} matches none of the buffers: {}", option, pattern, fmt::join(names, ", "));
      if (of_file_) throw InputError(message);
      tell("warning: {}", message);
    }
  }

  ExitStatus conclude(size_t variants) const {
    size_t failed = 0;
    for (const Group& group : findings_.groups()) failed += group.passed() ? 0 : group.trials.size();
    const bool vacuous =
        of_file_ && findings_.compared_buffers().empty() && options_.launch.expectations.empty();
    const std::string objection = vacuous ? "there is no stable buffer to compare" : "";

    fmt::print(stderr, "\n");
    fmt::print("{}", format_report(findings_));
    if (failed > 0)
      fmt::print("FAILED at {} of {}.\n", failed, counted(variants, "size"));
    else if (vacuous)
      fmt::print("FAILED: {}.\n", objection);
    else
      fmt::print("Passed at {}.\n", counted(variants, "size"));

    if (!options_.junit.empty()) {
      const std::string subject =
          of_file_ ? options_.launch.source.file : fmt::to_string(fmt::join(command_, " "));
      write_file(options_.junit, format_junit(findings_, subject, objection));
    }
    return failed > 0 || vacuous ? ExitStatus::Failure : ExitStatus::Success;
  }

  const SweepOptions& options_;
  bool of_file_;
  std::vector<std::string> command_;
  double timeout_;
  Findings findings_;
};

}  // namespace

ExitStatus sweep(const SweepOptions& options, const Config& config) {
  if (options.command.empty() == options.launch.source.file.empty())
    reject("sweep takes either a kernel's file, or -- and a command");
  if (!options.junit.empty()) check_writable(options.junit);
  const HeldSignals held;
  return Sweep(options).run(list_variants(config, options.sizes, options.profiles));
}

}  // namespace lockstep::cli
