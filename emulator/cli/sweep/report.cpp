#include "emulator/cli/sweep/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

#include "emulator/cli/text.hpp"

namespace lockstep::cli {
namespace {

constexpr size_t kOutputLinesShown = 6;

/// Orders "8" before "16".
bool comes_before(const std::string& first, const std::string& second) {
  return strverscmp(first.c_str(), second.c_str()) < 0;
}

std::string list_labels(const Group& group) {
  std::vector<std::string> labels;
  labels.reserve(group.trials.size());
  for (const Trial& trial : group.trials) labels.push_back(trial.label);
  std::ranges::sort(labels, comes_before);
  return fmt::format("{} {}", labels.size() == 1 ? "size" : "sizes", fmt::join(labels, ", "));
}

std::string count_launches(const Group& group) {
  const auto launches = [](const Trial& trial) { return trial.recording.launches; };
  const uint64_t fewest = launches(*std::ranges::min_element(group.trials, {}, launches));
  const uint64_t most = launches(*std::ranges::max_element(group.trials, {}, launches));
  return (fewest == most ? "" : fmt::format("{} to ", fewest)) + counted(most, "launch", "launches");
}

std::string verdict(const Group& group, const Findings& findings) {
  if (std::string problem = group.trials.front().problem(); !problem.empty()) return problem;
  if (group.passed()) return group.trials.size() == 1 ? "reference" : "agree";
  return fmt::format("{} from {}", group.trials.size() == 1 ? "differs" : "differ",
                     findings.reference()->trials.front().label);
}

std::string details(const Group& group) {
  std::string text;
  for (const auto& [name, difference] : group.differences) text += fmt::format("    {}\n", difference);
  const Trial& first = group.trials.front();
  if (first.problem().empty()) return text;
  std::vector<std::string_view> lines = split(first.output, "\n");
  std::erase(lines, "");
  // Each fault is given by its first line, as its notes would crowd the others out.
  const auto reports_fault = [](std::string_view line) { return line.find(": error: [") != line.npos; };
  if (first.faults > 0 && std::ranges::any_of(lines, reports_fault))
    std::erase_if(lines, std::not_fn(reports_fault));
  for (size_t i = lines.size() - std::min(lines.size(), kOutputLinesShown); i < lines.size(); ++i)
    text += fmt::format("    {} | {}\n", first.label, lines[i]);
  return text;
}

std::string notes(const Findings& findings) {
  std::set<std::string> pinned;
  for (const Group& group : findings.groups()) {
    for (const Trial& trial : group.trials) {
      for (const auto& [kernel, size] : trial.recording.required_subgroup_sizes)
        pinned.insert(fmt::format("Pinned: {} requires size {}, and ran at that.\n", kernel, size));
    }
  }
  std::string text = fmt::to_string(fmt::join(pinned, ""));
  if (!findings.has_reference()) return text;

  const Trial& reference = findings.reference()->trials.front();
  for (const auto& [name, difference] : findings.unstable())
    text +=
        fmt::format("Unstable, so left out: in a second run at size {}, {}.\n", reference.label, difference);
  const std::vector<std::string> compared = findings.compared_buffers();
  text += compared.empty() ? "Compared: the exit status only.\n"
                           : fmt::format("Compared: {}.\n", fmt::join(compared, ", "));
  const std::string tolerance = findings.rules().describe_tolerance(reference.recording);
  return tolerance.empty() ? text : text + tolerance + '\n';
}

/// A program may print anything, and XML allows neither broken UTF-8 nor control characters.
std::string escape_xml(const std::string& text) {
  using nlohmann::json;
  const std::string valid = json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  std::string escaped;
  for (const unsigned char c : valid) {
    if (c < ' ' && c != '\n' && c != '\t')
      escaped += '?';
    else if (std::strchr("<>&\"", c) != nullptr)
      escaped += fmt::format("&#{};", int{c});
    else
      escaped += static_cast<char>(c);
  }
  return escaped;
}

}  // namespace

std::string format_report(const Findings& findings) {
  std::string text;
  for (const Group& group : findings.groups())
    text += fmt::format("{} ({}): {}\n{}", list_labels(group), count_launches(group),
                        verdict(group, findings), details(group));
  return text + '\n' + notes(findings);
}

std::string format_junit(const Findings& findings, const std::string& subject, const std::string& objection) {
  std::string cases;
  size_t tests = 0, failures = 0;
  for (const Group& group : findings.groups()) {
    const std::string failure = group.passed() ? objection : verdict(group, findings);
    for (const Trial& trial : group.trials) {
      ++tests;
      cases += fmt::format("    <testcase classname=\"{}\" name=\"size {}\" time=\"{:.3f}\">\n",
                           escape_xml(subject), escape_xml(trial.label), trial.seconds);
      if (!failure.empty()) {
        ++failures;
        cases += fmt::format("      <failure message=\"{}\">{}</failure>\n", escape_xml(failure),
                             escape_xml(details(group)));
      }
      cases += fmt::format("      <system-out>{}</system-out>\n    </testcase>\n", escape_xml(trial.output));
    }
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"lockstep sweep\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n"
      "{}    <system-out>{}</system-out>\n  </testsuite>\n</testsuites>\n",
      tests, failures, cases, escape_xml(notes(findings)));
}

}  // namespace lockstep::cli
