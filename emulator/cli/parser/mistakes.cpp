#include "emulator/cli/parser/mistakes.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::cli {
namespace {

bool has_option(const CommandSyntax& command, std::string_view name) {
  return std::ranges::any_of(command.options,
                             [&](const OptionSyntax& option) { return option.names.back() == name; });
}

std::string likely_cause(const CommandSyntax& command, std::span<const std::string> words,
                         const std::string& stray) {
  const bool is_option = stray.starts_with('-');
  if (!is_option && stray.find_first_of("=:") != std::string::npos && has_option(command, "--arg"))
    return fmt::format(": each of a kernel's arguments needs its own --arg, as in --arg {}", stray);
  for (const OptionSyntax& setting : command.settings) {
    const auto flag = std::ranges::find(words, setting.names.back());
    if (!is_option && !setting.needs_value && words.end() - flag > 1 && !flag[1].starts_with('-'))
      return fmt::format(": a value for {0} follows an '=', as in {0}{1}", *flag, setting.value);
  }
  if (command.takes_program && std::ranges::count(words, "--") == 0)
    return ": a program and its own arguments go after --";
  return is_option || command.file_help.empty() ? "" : ": it takes one file, and one word for each option";
}

}  // namespace

std::string explain_stray_word(const CommandSyntax& command, std::span<const std::string> words,
                               const std::string& stray) {
  return fmt::format("{} {} '{}'{}", command.name,
                     stray.starts_with('-') ? "has no option" : "does not expect", stray,
                     likely_cause(command, words, stray));
}

}  // namespace lockstep::cli
