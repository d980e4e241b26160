#include "emulator/cli/debug/command.hpp"

#include <algorithm>

#include "emulator/cli/debug/presentation.hpp"
#include "emulator/cli/text.hpp"
#include "emulator/debug/text.hpp"

namespace lockstep::cli {
namespace {

using debug::fail;
using debug::trim;
using Commands = std::span<const DebugCommand>;

Commands all_commands();

std::vector<std::string> names_of(Commands commands) {
  std::vector<std::string> names;
  for (const DebugCommand& command : commands) names.emplace_back(command.name);
  return names;
}

/// `family` is empty, or the words that come before this one.
const DebugCommand& find_command(Commands commands, std::string_view word, std::string_view family = "") {
  std::vector<std::string_view> candidates;
  for (const DebugCommand& command : commands) {
    if (command.name == word || std::ranges::count(command.aliases, word) != 0) return command;
    if (command.name.starts_with(word)) candidates.push_back(command.name);
  }
  if (candidates.size() == 1) return *std::ranges::find(commands, candidates[0], &DebugCommand::name);
  if (!candidates.empty()) fail("\"{}{}\" could be {}.", family, word, fmt::join(candidates, ", "));
  fail("There is no command \"{}{}\".{} \"{}\" lists them.", family, word,
       debug::suggestion(word, names_of(commands)), family.empty() ? "help" : trim(family));
}

void add_summaries(Commands commands, std::string_view family, std::vector<std::vector<std::string>>& rows) {
  for (const DebugCommand& command : commands)
    rows.push_back({fmt::format("  {}{}", family, command.name),
                    std::string(command.help.substr(0, command.help.find('\n')))});
}

void info(Console& console, std::string_view arguments) {
  const std::string_view topic = take_word(arguments);
  if (!topic.empty()) return find_command(info_commands(), topic, "info ").run(console, arguments);
  std::vector<std::vector<std::string>> rows;
  add_summaries(info_commands(), "info ", rows);
  print_table(rows);
}

void help(Console& console, std::string_view arguments);

const DebugCommand kGeneralCommands[] = {
    {"info", {"i"}, "TOPIC", "Show lanes, subgroups, groups, locals, breakpoints and more", info},
    {"source",
     {},
     "FILE",
     "Run the commands in a file",
     [](Console& console, std::string_view file) {
       if (file.empty()) fail("Name the file of commands.");
       console.input.insert_script(file);
     }},
    {"echo",
     {},
     "TEXT",
     "Print a line of text",
     [](Console&, std::string_view text) {
       fmt::print("{}\n", text.substr(0, text.size() - (text.ends_with("\\n") ? 2 : 0)));
     }},
    {"help", {"h"}, "[COMMAND]", "List the commands, or explain one", help},
    {"quit",
     {"q", "exit"},
     "",
     "End the program and the debugger",
     [](Console& console, std::string_view) { console.is_quitting = true; }},
};

std::vector<std::pair<const char*, Commands>> topics() {
  return {{"Running", running_commands()},        {"Stopping", breakpoint_commands()},
          {"Lanes and frames", focus_commands()}, {"Data", data_commands()},
          {"Source", source_commands()},          {"Other", kGeneralCommands}};
}

Commands all_commands() {
  static const std::vector<DebugCommand> all = [] {
    std::vector<DebugCommand> commands;
    for (const auto& [title, some] : topics()) commands.insert(commands.end(), some.begin(), some.end());
    return commands;
  }();
  return all;
}

void help(Console& console, std::string_view arguments) {
  if (arguments.empty()) {
    std::vector<std::vector<std::string>> rows;
    for (const auto& [title, commands] : topics()) {
      rows.push_back({fmt::format("{}:", title)});
      add_summaries(commands, "", rows);
    }
    print_table(rows);
    return fmt::print(
        "\"help COMMAND\" says more. \"print/l x\" shows x in every lane, and \"info lanes\" who is "
        "active.\n");
  }
  const DebugCommand* command = &find_command(all_commands(), take_word(arguments));
  const bool is_info = command->run == info;
  if (is_info && arguments.empty()) return info(console, "");
  if (is_info) command = &find_command(info_commands(), take_word(arguments), "info ");
  const std::string usage = fmt::format("{}{}{}{}", is_info ? "info " : "", command->name,
                                        command->syntax.starts_with("[/") ? "" : " ", command->syntax);
  const size_t summary = std::min(command->help.find('\n'), command->help.size());
  fmt::print("Usage: {}\n{}.{}\n", trim(usage), command->help.substr(0, summary),
             command->help.substr(summary));
  if (!command->aliases.empty()) fmt::print("Also: {}.\n", fmt::join(command->aliases, ", "));
}

/// The name of a command ends where its letters do, as in `print/x` and `p*p`.
std::string_view take_name(std::string_view& line) {
  const size_t length =
      line.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
  if (length == 0) return take_word(line);
  const std::string_view name = line.substr(0, length);
  line = trim(line.substr(name.size()));
  return name;
}

}  // namespace

std::string_view take_word(std::string_view& text) {
  text = trim(text);
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trim(text.substr(word.size()));
  return word;
}

uint32_t parse_number(std::string_view text, std::string_view what) {
  if (text.empty()) fail("Give {}.", what);
  const auto number = parse_whole<uint32_t>(text);
  if (!number) fail("\"{}\" is not {}.", text, what);
  return *number;
}

debug::Ids parse_id(std::string_view text) {
  const bool has_brackets = text.starts_with('(') && text.ends_with(')');
  debug::Ids id;
  for (const std::string_view part : split(has_brackets ? text.substr(1, text.size() - 2) : text, ",")) {
    const auto number = parse_whole<uint64_t>(part);
    if (!number || id.size() == 3) fail("\"{}\" is not an id, such as 5 or 5,2.", text);
    id.push_back(*number);
  }
  return id;
}

std::string execute(Console& console, std::string_view line) {
  std::string_view arguments = trim(line);
  if (arguments.empty() || arguments.starts_with('#')) return "";
  try {
    const DebugCommand& command = find_command(all_commands(), take_name(arguments));
    command.run(console, arguments);
    // `list` goes on from where it ended, so it is repeated bare.
    return !command.repeats ? "" : command.name == "list" && arguments != "-" ? "list" : std::string(line);
  } catch (const std::runtime_error& error) {
    std::fflush(stdout);
    fmt::print(stderr, "{}\n", error.what());
    return "";
  }
}

std::vector<std::string> completions(Console& console, std::string_view before) try {
  before = trim(before);
  if (before.empty()) return names_of(all_commands());
  const std::string_view name = find_command(all_commands(), take_name(before)).name;
  if (name == "help") return names_of(all_commands());
  if (name == "info") return names_of(info_commands());
  std::vector<std::string> names;
  if (name.ends_with("break") && before.empty()) {
    if (Inferior* engine = console.engine()) {
      for (const debug::Place& kernel : engine->ask(debug::ListKernels{}).kernels)
        names.push_back(kernel.function);
    }
    return names;
  }
  const debug::ListVariables::Reply variables = console.stopped_kernel().ask(debug::ListVariables{});
  for (const auto* list : {&variables.arguments, &variables.locals, &variables.globals}) {
    for (const debug::NamedValue& variable : *list) names.push_back(variable.name);
  }
  return names;
} catch (const std::runtime_error&) {
  return {};
}

}  // namespace lockstep::cli
