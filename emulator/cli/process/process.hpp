#pragma once

#include <chrono>
#include <csignal>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::cli {

/// Changes to our own environment; a variable without a value is removed.
using Environment = std::map<std::string, std::optional<std::string>>;

struct Command {
  std::vector<std::string> arguments;  ///< The first is looked up in PATH. No shell is involved.
  Environment environment;
  /// If set, the command runs apart from the terminal: it reads nothing, both its output streams go to this
  /// file, and whatever it leaves running is ended with it.
  std::optional<std::filesystem::path> log;
  std::optional<std::chrono::duration<double>> timeout;
  bool reads_nothing = false;
  bool ignores_interrupt = false;  ///< Ctrl-C is for us alone.
};

struct Termination {
  enum class Kind { Exited, Signalled, TimedOut };
  Kind kind = Kind::Exited;
  int code = 0;  ///< The exit status or the signal.

  bool succeeded() const { return kind == Kind::Exited && code == 0; }
  std::string describe() const;
  bool operator==(const Termination&) const = default;
};

/// Unwinds to main, which cleans up on the way and then calls die_by.
struct Interrupted {
  int signal;
};

/// Puts off the signals that would end us, until it is destroyed or run_process takes them. So what is made
/// after it is cleaned up first.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

 private:
  sigset_t original_{};
};

/// Runs the command to its end and passes on the signals that we get meanwhile. With a log, such a signal was
/// meant for us as well, so this then throws Interrupted. The calling process must have no other thread.
Termination run_process(const Command& command);

/// The two halves of that, for a caller that has other things to wait for. The second does not wait. Neither
/// heeds the timeout or passes on signals.
pid_t start_process(const Command& command);
std::optional<Termination> reap_process(pid_t child);

/// Ends this process so that its parent sees the signal.
[[noreturn]] void die_by(int signal);

/// A private folder that is removed with its contents.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace lockstep::cli
