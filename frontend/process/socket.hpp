#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace lockstep::frontend {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

bool send_descriptor(int socket, int descriptor);
/// Empty once the other side has closed the socket.
Descriptor receive_descriptor(int socket);

/// A lost peer raises no signal.
void send_part(int socket, std::string_view bytes);
/// Each side sends once, then ends its half of the connection.
void send_all(int socket, std::string_view bytes);
std::string receive_all(int socket);

}  // namespace lockstep::frontend
