#include "emulator/cli/debug/inferior.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>

#include "emulator/cli/debug/signals.hpp"

namespace lockstep::cli {
namespace {

/// The end of the program, and a signal that comes just before a wait, are noticed within this many ms.
constexpr int kLongestWait = 20;

}  // namespace

Inferior::Inferior(Command command, const Config& config) : host_(config) {
  const std::filesystem::path socket = host_.folder() / "debugger";
  listener_ = debug::listen_at(socket);
  command.environment = host_.environment();
  command.environment[debug::kDebuggerVariable] = socket;
  // It would hand us binaries from earlier runs, which have neither variables nor source.
  command.environment["PYOPENCL_NO_CACHE"].emplace("1");
  command.ignores_interrupt = true;
  child_ = start_process(command);
}

Inferior::~Inferior() {
  signal_all(SIGKILL);
  if (child_) TEMP_FAILURE_RETRY(waitpid(*child_, nullptr, 0));
}

void Inferior::signal_all(int signal) const {
  if (child_) kill(*child_, signal);
  for (const Engine& engine : engines_) {
    if (!engine.channel.has_hung_up() && engine.process > 0) kill(engine.process, signal);
  }
}

void Inferior::accept_engine() {
  frontend::Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0)
    engines_.push_back({debug::Channel(std::move(socket)), peer.pid});
}

std::optional<Inferior::Happening> Inferior::read_event() {
  engines_.remove_if([](const Engine& engine) { return !engine.channel.is_open(); });
  std::vector<pollfd> sources = {{listener_.get(), POLLIN}};
  for (const Engine& engine : engines_) sources.push_back({engine.channel.descriptor(), POLLIN});
  if (poll(sources.data(), sources.size(), kLongestWait) <= 0) return std::nullopt;
  if (sources[0].revents != 0) accept_engine();
  for (Engine& engine : engines_) {
    std::optional<debug::Event> event =
        engine.channel.is_readable() ? engine.channel.receive<debug::Event>() : std::nullopt;
    if (!event) continue;
    engine.is_in_kernel = !std::holds_alternative<debug::Ended>(*event);
    if (engine.is_in_kernel) listening_ = &engine;
    if (std::holds_alternative<debug::Stopped>(*event)) was_interrupted_ = std::exchange(wants_stop_, false);
    return std::visit([](auto& each) { return Happening(std::move(each)); }, *event);
  }
  return std::nullopt;
}

Inferior::Happening Inferior::wait() {
  std::fflush(stdout);
  listening_ = nullptr;
  if (std::exchange(is_paused_, false)) signal_all(SIGCONT);
  while (true) {
    if (take_interrupt()) {
      wants_stop_ = true;
      for (Engine& engine : engines_) {
        if (engine.is_in_kernel) engine.channel.send(debug::Request(debug::Interrupt{}));
      }
    }
    if (wants_stop_ && std::ranges::none_of(engines_, &Engine::is_in_kernel)) {
      signal_all(SIGSTOP);
      wants_stop_ = false;
      is_paused_ = true;
      return Paused{};
    }
    if (std::optional<Happening> event = read_event()) return std::move(*event);
    if (const std::optional<Termination> end = reap_process(*child_)) {
      child_.reset();
      return *end;
    }
  }
}

}  // namespace lockstep::cli
