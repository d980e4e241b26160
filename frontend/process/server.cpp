#include "frontend/process/server.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <list>

#include "frontend/process/protocol.hpp"
#include "frontend/process/socket.hpp"
#include "frontend/wire.hpp"

// Jobs run in forked workers, so that one which dies takes no other with it. A worker takes one job
// after another: a fresh process spends longer on page faults and first-time set-up than on a small program.

namespace lockstep::frontend {
namespace {

/// Clang's jobs free nothing, so a worker retires once it is this large. About half of it is libraries' code.
constexpr long kMostResidentKibibytes = 160 << 10;
constexpr unsigned kMostIdleWorkers = 4;

bool has_room_for_a_job() {
  rusage usage{};
  return getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < kMostResidentKibibytes;
}

/// Takes connections from the server, and sends it a byte each time it is ready for another.
void work(const Service& service, const Descriptor& channel) {
  while (const Descriptor connection = receive_descriptor(channel.get())) {
    dup2(connection.get(), STDERR_FILENO);
    const std::optional<HelperJob> job = read_message<HelperJob>(receive_all(connection.get()));
    if (!job) return;
    [[maybe_unused]] const int found = chdir(job->directory.c_str());  // If not, relative paths find nothing.
    begin_job(service.limits);
    const std::string reply = '\0' + write_message(service.answer(job->request));
    // The server must know before the host does, or the host's next job would find no worker free.
    const bool goes_on =
        chdir("/") == 0 && has_room_for_a_job() && send(channel.get(), "", 1, MSG_NOSIGNAL) == 1;
    send_all(connection.get(), reply);
    if (!goes_on) return;
  }
}

class Workers {
 public:
  explicit Workers(const Service& service) : service_(service) {}

  /// Returns false if no worker could be started.
  bool assign(Descriptor connection) {
    take_stock();
    for (Worker& worker : workers_) {
      if (std::exchange(worker.is_idle, false) && send_descriptor(worker.channel.get(), connection.get()))
        return true;
    }
    return start(std::move(connection));
  }

 private:
  struct Worker {
    Descriptor channel;  ///< Closing it ends an idle worker.
    bool is_idle = false;
  };

  /// Notes which workers have become idle, and drops those that are dead or too many.
  void take_stock() {
    unsigned idle = 0;
    workers_.remove_if([&](Worker& worker) {
      char byte = 0;
      const ssize_t received = recv(worker.channel.get(), &byte, 1, MSG_DONTWAIT);
      if (received == 0 || (received < 0 && errno != EAGAIN)) return true;
      worker.is_idle |= received > 0;
      return worker.is_idle && ++idle > kMostIdleWorkers;
    });
  }

  bool start(Descriptor connection) {
    std::array<int, 2> ends;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) != 0) return false;
    workers_.push_back({Descriptor(ends[0])});
    const Descriptor channel(ends[1]);
    if (!send_descriptor(ends[0], connection.get())) return false;
    connection = Descriptor();

    const pid_t server = getpid();
    const pid_t worker = fork();
    if (worker != 0) return worker > 0;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(kControlDescriptor);
    workers_.clear();
    if (getppid() == server) work(service_, channel);
    _exit(EXIT_SUCCESS);
  }

  const Service& service_;
  std::list<Worker> workers_;
};

}  // namespace

int start_server(const Service& service) {
  // The server is no child of the host, which may be waiting for all of its children to end.
  const pid_t server = fork();
  if (server != 0) return server > 0 ? EXIT_SUCCESS : EXIT_FAILURE;

  std::signal(SIGCHLD, SIG_IGN);  // Leaves no zombies.
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  if (chdir("/") != 0) return EXIT_FAILURE;
  Workers workers(service);
  while (Descriptor connection = receive_descriptor(kControlDescriptor)) {
    if (!workers.assign(std::move(connection))) return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

}  // namespace lockstep::frontend
