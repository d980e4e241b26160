#pragma once

#include <filesystem>

#include "frontend/process/socket.hpp"
#include "frontend/wire.hpp"

namespace lockstep::debug {

/// One end of the connection between a front end and an engine. A lost peer raises no signal.
class Channel {
 public:
  explicit Channel(frontend::Descriptor socket) : socket_(std::move(socket)) {}
  /// If nobody listens there, the channel is closed from the start.
  static Channel connect(const std::filesystem::path& path);

  void send(const auto& message) { send_bytes(frontend::write_message(message)); }
  /// Waits. Gives nothing once the peer has gone.
  template <class Message>
  std::optional<Message> receive() {
    const std::optional<std::string> bytes = receive_bytes();
    return bytes ? frontend::read_message<Message>(*bytes) : std::nullopt;
  }

  /// Whether receive() would return at once.
  bool is_readable() const { return state() != 0; }
  bool has_hung_up() const;
  bool is_open() const { return static_cast<bool>(socket_); }
  int descriptor() const { return socket_.get(); }

 private:
  /// As poll() gives it.
  int state() const;
  void send_bytes(const std::string& bytes);
  std::optional<std::string> receive_bytes();
  bool receive_exactly(void* data, size_t size);

  frontend::Descriptor socket_;
};

/// A socket to accept engines on. Throws a std::system_error.
frontend::Descriptor listen_at(const std::filesystem::path& path);

}  // namespace lockstep::debug
