#include "emulator/cli/process/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <system_error>

namespace lockstep::cli {
namespace {

using Seconds = std::chrono::duration<double>;

[[noreturn]] void throw_system_error(const std::string& what, int error = errno) {
  throw std::system_error(error, std::generic_category(), what);
}

/// Those that may end us or concern a child, unless our parent has had us ignore them.
sigset_t watched_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  }
  return signals;
}

/// Takes one of the held signals, so no handler is needed.
std::optional<siginfo_t> wait_for_signal(Seconds limit) {
  const auto nanoseconds = std::chrono::duration_cast<std::chrono::nanoseconds>(limit).count();
  const timespec interval{nanoseconds / std::nano::den, nanoseconds % std::nano::den};
  const sigset_t signals = watched_signals();
  siginfo_t info{};
  if (sigtimedwait(&signals, &info, &interval) < 0) return std::nullopt;
  return info;
}

/// The terminal sends these to every process in the foreground.
bool is_from_keyboard(const siginfo_t& info) {
  return info.si_code == SI_KERNEL && (info.si_signo == SIGINT || info.si_signo == SIGQUIT);
}

bool redirect(int stream, const char* path, int flags) {
  const int file = open(path, flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  return file >= 0 && dup2(file, stream) >= 0;
}

/// Blocked too, in case the program installs a handler.
void ignore_interrupt() {
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  sigprocmask(SIG_BLOCK, &interrupt, nullptr);
  std::signal(SIGINT, SIG_IGN);
}

/// Runs in the child, and returns only on failure, with errno set.
void become(const Command& command) {
  const sigset_t held = watched_signals();
  sigprocmask(SIG_UNBLOCK, &held, nullptr);
  if (command.ignores_interrupt) ignore_interrupt();
  if (command.reads_nothing && !redirect(STDIN_FILENO, "/dev/null", O_RDONLY)) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // The one signal that we cannot pass on.
  if (command.log && !(setsid() >= 0 && redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
                       redirect(STDOUT_FILENO, command.log->c_str(), O_WRONLY | O_CREAT | O_TRUNC) &&
                       dup2(STDOUT_FILENO, STDERR_FILENO) >= 0))
    return;
  for (const auto& [name, value] : command.environment) {
    if ((value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str())) != 0) return;
  }
  std::vector<std::string> arguments = command.arguments;
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(), [](std::string& text) { return text.data(); });
  execvp(pointers.front(), pointers.data());
}

}  // namespace

pid_t start_process(const Command& command) {
  int failure[2];  // A successful exec closes this pipe; otherwise it carries errno.
  if (pipe2(failure, O_CLOEXEC) != 0) throw_system_error("cannot create a pipe");
  std::fflush(nullptr);
  const pid_t child = fork();
  int error = child < 0 ? errno : 0;
  if (child == 0) {
    become(command);
    error = errno;
    _exit(write(failure[1], &error, sizeof error) > 0 ? 0 : 127);
  }
  close(failure[1]);
  if (read(failure[0], &error, sizeof error) > 0) waitpid(child, nullptr, 0);
  close(failure[0]);
  if (error != 0) throw_system_error(fmt::format("cannot run '{}'", command.arguments.front()), error);
  return child;
}

std::optional<Termination> reap_process(pid_t child) {
  int status = 0;
  if (waitpid(child, &status, WNOHANG) == 0) return std::nullopt;
  if (WIFSIGNALED(status)) return Termination{Termination::Kind::Signalled, WTERMSIG(status)};
  return Termination{Termination::Kind::Exited, WEXITSTATUS(status)};
}

std::string Termination::describe() const {
  if (kind == Kind::TimedOut) return "timeout";
  if (kind == Kind::Signalled) return fmt::format("killed by signal {} ({})", code, strsignal(code));
  return fmt::format("exit status {}", code);
}

HeldSignals::HeldSignals() {
  const sigset_t signals = watched_signals();
  sigprocmask(SIG_BLOCK, &signals, &original_);
}

HeldSignals::~HeldSignals() { sigprocmask(SIG_SETMASK, &original_, nullptr); }

Termination run_process(const Command& command) {
  std::signal(SIGCHLD, SIG_DFL);  // If our parent left it ignored, the child's status would be lost.
  const HeldSignals held;
  const pid_t child = start_process(command);
  const bool detached = command.log.has_value();
  const pid_t target = detached ? -child : child;
  const auto start = std::chrono::steady_clock::now();

  std::optional<Termination> end;
  int interruption = 0;
  bool timed_out = false;
  while (!(end = reap_process(child))) {
    Seconds patience{1};
    if (command.timeout && !timed_out) {
      const Seconds left = *command.timeout - (std::chrono::steady_clock::now() - start);
      timed_out = left <= Seconds::zero();
      if (!timed_out) patience = std::min(patience, left);
    }
    if (timed_out) kill(target, SIGKILL);
    const std::optional<siginfo_t> info = wait_for_signal(patience);
    if (!info || info->si_signo == SIGCHLD) continue;
    if (detached || !is_from_keyboard(*info)) kill(target, interruption != 0 ? SIGKILL : info->si_signo);
    if (detached) interruption = info->si_signo;
  }
  if (detached) kill(target, SIGKILL);

  if (interruption != 0) throw Interrupted{interruption};
  return timed_out ? Termination{Termination::Kind::TimedOut} : *end;
}

void die_by(int signal) {
  const rlimit no_core{};  // Ours would replace the child's.
  setrlimit(RLIMIT_CORE, &no_core);
  std::fflush(nullptr);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  std::_Exit(128 + signal);
}

TemporaryDirectory::TemporaryDirectory() {
  std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path() / "lockstep-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) throw_system_error(fmt::format("cannot create '{}'", name));
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace lockstep::cli
