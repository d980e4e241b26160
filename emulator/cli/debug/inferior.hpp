#pragma once

#include <list>

#include "emulator/cli/exec.hpp"
#include "emulator/debug/channel.hpp"
#include "emulator/debug/error.hpp"
#include "emulator/debug/protocol.hpp"

namespace lockstep::cli {

/// One run of the program that is debugged. Each of its processes that launches a kernel has an engine.
class Inferior {
 public:
  /// Ctrl-C came while no kernel was running. The program stands still until the next wait().
  struct Paused {};
  using Happening = std::variant<debug::Launching, debug::Stopped, debug::Ended, Paused, Termination>;

  /// Starts it.
  Inferior(Command command, const Config& config);
  Inferior(const Inferior&) = delete;
  Inferior& operator=(const Inferior&) = delete;
  /// Kills it.
  ~Inferior();

  Happening wait();
  /// Whether an engine has sent an event and has not been resumed.
  bool is_listening() const { return listening_ != nullptr; }

  /// Throws an InputError with the engine's reason if it refuses.
  template <class Request>
  typename Request::Reply ask(const Request& request) {
    if (listening_ == nullptr) debug::fail("No kernel is running. \"step\" goes on to the next one.");
    listening_->channel.send(debug::Request(request));
    auto answer = listening_->channel.receive<debug::Answer<Request>>();
    if (!answer) debug::fail("The program has died. \"continue\" tells how.");
    if (const auto* failure = std::get_if<debug::Failure>(&*answer)) debug::fail("{}", failure->message);
    return std::get<typename Request::Reply>(std::move(*answer));
  }

  /// Which version of the breakpoints the listening engine has.
  uint64_t& breakpoints_version() { return listening_->breakpoints_version; }
  /// Whether Ctrl-C was pressed on the way to the last stop.
  bool was_interrupted() const { return was_interrupted_; }
  const Host& host() const { return host_; }

 private:
  struct Engine {
    debug::Channel channel;
    pid_t process;
    bool is_in_kernel = false;
    uint64_t breakpoints_version = 0;
  };

  void accept_engine();
  std::optional<Happening> read_event();
  void signal_all(int signal) const;

  Host host_;
  frontend::Descriptor listener_;
  std::optional<pid_t> child_;
  std::list<Engine> engines_;
  Engine* listening_ = nullptr;
  bool is_paused_ = false;
  bool wants_stop_ = false;
  bool was_interrupted_ = false;
};

}  // namespace lockstep::cli
