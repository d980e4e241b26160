#include "emulator/cli/debug/input.hpp"

#include <unistd.h>

#include <iostream>

#include "emulator/cli/debug/signals.hpp"
#include "emulator/cli/files.hpp"
#include "emulator/debug/error.hpp"
#include "emulator/debug/text.hpp"

namespace lockstep::cli {

Input::Input(bool reads_standard_input, Terminal::Completer completer)
    : reads_standard_input_(reads_standard_input) {
  if (reads_standard_input && isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0)
    terminal_.emplace(std::move(completer));
}

std::optional<Input::Line> Input::read(const char* prompt) {
  std::fflush(stdout);
  if (queue_.empty() && terminal_) {
    nesting_ = 0;
    std::optional<std::string> typed = terminal_->read(prompt);
    if (!typed) std::puts("quit");
    return typed ? std::optional(Line{.text = std::move(*typed), .is_typed = true}) : std::nullopt;
  }
  // What is piped in is split as a file is, since it may well be one.
  for (std::string piped; queue_.empty() && reads_standard_input_ && std::getline(std::cin, piped);) {
    for (std::string& text : debug::split_lines(piped)) queue_.push_back({.text = std::move(text)});
  }
  if (queue_.empty()) {
    take_interrupt();
    return std::nullopt;
  }
  Line line = std::move(queue_.front());
  queue_.pop_front();
  nesting_ = line.nesting;
  const std::string_view text = debug::trim(line.text);
  if (line.is_shown && !text.empty() && !text.starts_with('#')) fmt::print("{}{}\n", prompt, text);
  return line;
}

void Input::insert_script(const std::filesystem::path& file) {
  constexpr unsigned kDeepest = 16;
  if (nesting_ == kDeepest) {
    std::erase_if(queue_, [](const Line& line) { return line.nesting > 1; });
    debug::fail("Scripts are nested more than {} deep.", kDeepest);
  }
  const std::vector<std::string> lines = debug::split_lines(read_file(file));
  for (auto line = lines.rbegin(); line != lines.rend(); ++line)
    queue_.push_front({.text = *line, .nesting = nesting_ + 1});
}

void Input::insert_unseen(const std::vector<std::string>& lines) {
  for (auto line = lines.rbegin(); line != lines.rend(); ++line)
    queue_.push_front({.text = *line, .is_shown = false});
}

void Input::drop_unseen() {
  std::erase_if(queue_, [](const Line& line) { return !line.is_shown; });
}

}  // namespace lockstep::cli
