#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::cli {

/// Reads lines from the keyboard, with editing, completion and a history that is kept between sessions. There
/// can be only one.
class Terminal {
 public:
  /// Given the line up to the word that is being typed, names the words that could stand there.
  using Completer = std::function<std::vector<std::string>(std::string_view before)>;

  explicit Terminal(Completer completer);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  /// Gives nothing after Ctrl-D. Ctrl-C drops the line and asks for another.
  std::optional<std::string> read(const char* prompt);

 private:
  std::filesystem::path history_file_;  ///< Empty if the user has no home.
};

}  // namespace lockstep::cli
