#include "frontend/process/socket.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace lockstep::frontend {
namespace {

/// A one-byte message with room for one descriptor.
struct Envelope {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

bool send_descriptor(int socket, int descriptor) {
  Envelope envelope;
  cmsghdr* header = CMSG_FIRSTHDR(&envelope.message);
  header->cmsg_len = CMSG_LEN(sizeof descriptor);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  return TEMP_FAILURE_RETRY(sendmsg(socket, &envelope.message, MSG_NOSIGNAL)) == 1;
}

Descriptor receive_descriptor(int socket) {
  Envelope envelope;
  int descriptor = -1;
  if (TEMP_FAILURE_RETRY(recvmsg(socket, &envelope.message, 0)) == 1) {
    if (cmsghdr* header = CMSG_FIRSTHDR(&envelope.message)) {
      std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
    }
  }
  return Descriptor(descriptor);
}

void send_part(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) break;
    bytes.remove_prefix(sent);
  }
}

void send_all(int socket, std::string_view bytes) {
  send_part(socket, bytes);
  shutdown(socket, SHUT_WR);
}

std::string receive_all(int socket) {
  std::string bytes;
  std::array<char, 16384> chunk;
  for (;;) {
    const ssize_t received = TEMP_FAILURE_RETRY(recv(socket, chunk.data(), chunk.size(), 0));
    if (received <= 0) return bytes;
    bytes.append(chunk.data(), received);
  }
}

}  // namespace lockstep::frontend
