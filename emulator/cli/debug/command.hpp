#pragma once

#include <span>
#include <string_view>

#include "emulator/cli/debug/console.hpp"

namespace lockstep::cli {

/// A word that the user can type, or one that may follow `info`. Any start of its name will do, if no other
/// has that start.
struct DebugCommand {
  std::string_view name;
  std::vector<std::string_view> aliases;
  std::string_view syntax;
  std::string_view help;  ///< The first line stands alone in the list of all commands.
  /// Throws an InputError if it cannot be done.
  void (*run)(Console& console, std::string_view arguments);
  bool repeats = false;  ///< An empty line runs it again.
};

std::span<const DebugCommand> breakpoint_commands();
std::span<const DebugCommand> running_commands();
std::span<const DebugCommand> focus_commands();
std::span<const DebugCommand> data_commands();
std::span<const DebugCommand> source_commands();
std::span<const DebugCommand> info_commands();

/// Takes the first word off the text.
std::string_view take_word(std::string_view& text);
/// Throws an InputError that says what was wanted, unless all of the text is a number.
uint32_t parse_number(std::string_view text, std::string_view what);
/// "3", "3,1" or "(3, 1)".
debug::Ids parse_id(std::string_view text);
/// Gives a bare line number, an offset such as +2, or nothing at all, the file and line that the user is at.
std::string complete_location(Console& console, const std::string& location);

/// Runs one line, and tells the user if that fails. Returns what an empty line after it should run.
std::string execute(Console& console, std::string_view line);
/// The words that could come next.
std::vector<std::string> completions(Console& console, std::string_view before);

}  // namespace lockstep::cli
