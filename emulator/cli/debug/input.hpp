#pragma once

#include <deque>

#include "emulator/cli/debug/terminal.hpp"

namespace lockstep::cli {

/// Where commands come from: those that are queued, as a script's are, and then standard input.
class Input {
 public:
  struct Line {
    std::string text;
    bool is_typed = false;
    bool is_shown = true;  ///< After the prompt, as if it had been typed.
    unsigned nesting = 0;  ///< How many scripts it is inside.
  };

  Input(bool reads_standard_input, Terminal::Completer completer);

  bool is_terminal() const { return terminal_.has_value(); }
  /// Gives nothing at the end.
  std::optional<Line> read(const char* prompt);

  /// These put lines before all others. Throws an InputError if the file cannot be read.
  void insert_script(const std::filesystem::path& file);
  void insert_unseen(const std::vector<std::string>& lines);
  /// Forgets the rest of what insert_unseen() was given.
  void drop_unseen();

 private:
  std::deque<Line> queue_;
  unsigned nesting_ = 0;
  bool reads_standard_input_;
  std::optional<Terminal> terminal_;
};

}  // namespace lockstep::cli
