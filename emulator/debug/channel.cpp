#include "emulator/debug/channel.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <system_error>

namespace lockstep::debug {
namespace {

using frontend::Descriptor;

/// A socket on which `attach`, which is bind or connect, has been done; or none.
Descriptor open_socket(const std::filesystem::path& path, int (*attach)(int, const sockaddr*, socklen_t)) {
  // An address has room for only a short path, so the folder goes by its descriptor.
  const Descriptor folder(open(path.parent_path().c_str(), O_PATH | O_CLOEXEC));
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to_n(address.sun_path, sizeof address.sun_path - 1, "/proc/self/fd/{}/{}", folder.get(),
                   path.filename().string());
  Descriptor made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (attach(made.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return Descriptor();
  return made;
}

}  // namespace

Channel Channel::connect(const std::filesystem::path& path) { return Channel(open_socket(path, ::connect)); }

int Channel::state() const {
  pollfd request{socket_.get(), POLLIN};
  poll(&request, 1, 0);
  return request.revents;
}

bool Channel::has_hung_up() const { return !is_open() || (state() & POLLHUP) != 0; }

void Channel::send_bytes(const std::string& bytes) {
  frontend::send_part(socket_.get(), frontend::write_message(bytes));
}

bool Channel::receive_exactly(void* data, size_t size) {
  for (auto* next = static_cast<char*>(data); size != 0;) {
    const ssize_t received = TEMP_FAILURE_RETRY(recv(socket_.get(), next, size, 0));
    if (received <= 0) {
      socket_ = Descriptor();
      return false;
    }
    next += received;
    size -= received;
  }
  return true;
}

std::optional<std::string> Channel::receive_bytes() {
  size_t size = 0;
  if (!receive_exactly(&size, sizeof size)) return std::nullopt;
  std::string bytes(size, '\0');
  if (!receive_exactly(bytes.data(), size)) return std::nullopt;
  return bytes;
}

Descriptor listen_at(const std::filesystem::path& path) {
  Descriptor listener = open_socket(path, bind);
  if (!listener || listen(listener.get(), SOMAXCONN) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot listen at " + path.string());
  return listener;
}

}  // namespace lockstep::debug
