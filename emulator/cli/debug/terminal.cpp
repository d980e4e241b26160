#include "emulator/cli/debug/terminal.hpp"

#include <editline/readline.h>

#include <clocale>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "emulator/cli/debug/signals.hpp"
#include "emulator/debug/text.hpp"

namespace lockstep::cli {
namespace {

constexpr int kMostRemembered = 1000;

// The library's callbacks take no context.
Terminal::Completer active_completer;
std::vector<std::string> candidates;

char* next_candidate(const char* start, int) {
  while (!candidates.empty()) {
    const std::string candidate = std::move(candidates.back());
    candidates.pop_back();
    if (candidate.starts_with(start)) return strdup(candidate.c_str());
  }
  return nullptr;
}

char** complete(const char* word, int start, int) {
  rl_attempted_completion_over = 1;
  candidates = active_completer(std::string_view(rl_line_buffer).substr(0, start));
  return rl_completion_matches(word, next_candidate);
}

std::filesystem::path find_history_file() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state != nullptr && *state != '\0') return std::filesystem::path(state) / "lockstep/history";
  return home != nullptr ? std::filesystem::path(home) / ".local/state/lockstep/history" : "";
}

/// Gives nothing after Ctrl-D or a signal.
std::optional<std::string> read_line(const char* prompt) {
  take_interrupt();  // One from before the prompt is not about this line.
  const InsistentInterrupts insistent;
  const std::unique_ptr<char, decltype(&std::free)> line(readline(prompt), std::free);
  return line ? std::optional<std::string>(line.get()) : std::nullopt;
}

void remember(const std::string& line) {
  const HIST_ENTRY* last = history_get(history_base + history_length - 1);
  if (!debug::trim(line).empty() && (last == nullptr || last->line != line)) add_history(line.c_str());
}

}  // namespace

Terminal::Terminal(Completer completer) : history_file_(find_history_file()) {
  active_completer = std::move(completer);
  std::setlocale(LC_CTYPE, "");
  rl_readline_name = const_cast<char*>("lockstep");
  rl_attempted_completion_function = complete;
  rl_basic_word_break_characters = const_cast<char*>(" \t()[]{},=<>!&|^+-*/%?@");
  using_history();
  stifle_history(kMostRemembered);
  if (!history_file_.empty()) read_history(history_file_.c_str());
}

Terminal::~Terminal() {
  if (history_file_.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(history_file_.parent_path(), ignored);
  write_history(history_file_.c_str());
}

std::optional<std::string> Terminal::read(const char* prompt) {
  while (true) {
    if (std::optional<std::string> line = read_line(prompt)) {
      remember(*line);
      return line;
    }
    if (!take_interrupt()) return std::nullopt;
    std::puts("Quit");
  }
}

}  // namespace lockstep::cli
