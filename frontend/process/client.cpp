#include "frontend/process/client.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <list>
#include <map>
#include <mutex>
#include <system_error>

#include "frontend/process/protocol.hpp"
#include "frontend/process/socket.hpp"
#include "frontend/wire.hpp"

namespace lockstep::frontend {
namespace {

/// Every socket of ours. A forked child closes them all: it must neither share its parent's helper nor keep
/// it alive.
struct Sockets {
  std::mutex mutex;
  std::map<std::string, Descriptor> controls;  ///< By the path of the helper.
  std::list<Descriptor> connections;
};

Sockets& sockets() {
  // Never destroyed, since the host may build a program from its own exit handlers.
  static Sockets* const instance = [] {
    pthread_atfork([] { sockets().mutex.lock(); }, [] { sockets().mutex.unlock(); },
                   [] {
                     sockets().controls.clear();
                     sockets().connections.clear();
                     sockets().mutex.unlock();
                   });
    return new Sockets;
  }();
  return *instance;
}

[[noreturn]] void fail(int error, const std::string& what) {
  throw std::system_error(error, std::generic_category(), what);
}

std::pair<Descriptor, Descriptor> socket_pair(int type) {
  std::array<int, 2> ends;
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) fail(errno, "cannot create a socket");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Gives the helper the control socket, and none of the host's descriptors, signal settings or terminal.
struct SpawnSettings {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;

  explicit SpawnSettings(int control) {
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, control, kControlDescriptor);
    posix_spawn_file_actions_addclosefrom_np(&actions, kControlDescriptor + 1);
    for (int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    }
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
  }
  ~SpawnSettings() {
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
};

Descriptor start_helper(std::string path) {
  auto [ours, theirs] = socket_pair(SOCK_SEQPACKET);
  const SpawnSettings settings(theirs.get());
  std::string option = kServeOption;
  const std::array<char*, 3> arguments = {path.data(), option.data(), nullptr};
  // The host's LD_PRELOAD and LD_LIBRARY_PATH are not meant for the helper.
  const std::array<char*, 1> environment = {nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, path.c_str(), &settings.actions, &settings.attributes,
                                arguments.data(), environment.data());
  if (error != 0) fail(error, "cannot start " + path);
  // The child leaves a server behind and exits. The host may have reaped it already, which does no harm.
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  return std::move(ours);
}

/// A socket to a worker that takes one job.
class Connection {
 public:
  /// Throws std::system_error.
  explicit Connection(const std::string& helper) {
    Sockets& all = sockets();
    const std::lock_guard lock(all.mutex);
    auto [ours, theirs] = socket_pair(SOCK_STREAM);
    Descriptor& control = all.controls[helper];
    if (!control || !send_descriptor(control.get(), theirs.get())) {
      control = start_helper(helper);
      if (!send_descriptor(control.get(), theirs.get())) fail(errno, helper + " ended as it started");
    }
    socket_ = all.connections.insert(all.connections.end(), std::move(ours));
  }
  ~Connection() {
    const std::lock_guard lock(sockets().mutex);
    sockets().connections.erase(socket_);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  int socket() const { return socket_->get(); }

 private:
  std::list<Descriptor>::iterator socket_;
};

HelperReply try_job(const std::filesystem::path& helper, const std::string& job) {
  using enum HelperReply::Status;
  try {
    const Connection connection(helper);
    send_all(connection.socket(), job);
    const std::string reply = receive_all(connection.socket());
    const size_t separator = reply.find('\0');
    if (separator != std::string::npos) {
      if (auto result = read_message<std::string>(std::string_view(reply).substr(separator + 1)))
        return {Done, std::move(*result)};
    }
    const std::string printed = reply.substr(0, separator);
    if (printed.find(kPastLimit) != std::string::npos) return {PastLimit, printed};
    return {Failed, fmt::format("error: the compiler ({}) crashed\n{}", helper.filename().string(), printed)};
  } catch (const std::system_error& error) {
    return {Failed, fmt::format("error: {}\n", error.what())};
  }
}

}  // namespace

HelperReply ask_helper(const std::filesystem::path& helper, std::string request) {
  std::error_code ignored;  // If the directory is gone, relative paths find nothing.
  const std::string job =
      write_message(HelperJob{std::move(request), std::filesystem::current_path(ignored)});
  HelperReply reply = try_job(helper, job);
  // A helper that has just been killed may still accept jobs and lose them: one in a worker, one in its
  // queue.
  for (int retries = 2; retries > 0 && reply.status == HelperReply::Status::Failed; --retries)
    reply = try_job(helper, job);
  return reply;
}

}  // namespace lockstep::frontend
