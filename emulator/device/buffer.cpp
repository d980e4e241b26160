#include "emulator/device/buffer.hpp"

#include <algorithm>

#include "emulator/check/host_memory.hpp"
#include "emulator/device/error.hpp"
#include "emulator/device/recording.hpp"

namespace lockstep::device {
namespace {

void check_size(const Description& device, size_t size) {
  if (size == 0 || size > device.max_allocation) {
    refuse(Problem::BufferSize, "a buffer must have from 1 to {} bytes, not {}", device.max_allocation, size);
  }
}

}  // namespace

std::shared_ptr<Buffer> Buffer::allocate(const Description& device, size_t size, size_t alignment,
                                         Reuse reuse) {
  check_size(device, size);
  return std::shared_ptr<Buffer>(
      new Buffer(allocate_block(size, std::max<size_t>(alignment, kBufferAlignment), reuse), size));
}

std::shared_ptr<Buffer> Buffer::borrow(const Description& device, void* data, size_t size) {
  check_size(device, size);
  return std::shared_ptr<Buffer>(new Buffer(borrow_block(data, size), size));
}

std::shared_ptr<Buffer> Buffer::slice(std::shared_ptr<Buffer> parent, size_t offset, size_t size) {
  if (size == 0) refuse(Problem::BufferSize, "a part of a buffer cannot be empty");
  std::shared_ptr<Buffer> part(new Buffer({parent->data_, parent->at(offset, size)}, size));
  part->parent_ = std::move(parent);
  return part;
}

Buffer::~Buffer() {
  if (!parent_) record_release(bounds());
  if (!parent_) check::note_released(data(), size_);
  data_.reset();  // A callback may free borrowed memory, so no kernel must find it any more.
  std::for_each(callbacks_.rbegin(), callbacks_.rend(), [](const auto& callback) { callback(); });
}

std::byte* Buffer::at(size_t offset, size_t size) const {
  if (offset > size_ || size > size_ - offset) {
    refuse(Problem::Value, "{} bytes at offset {} do not fit in a buffer of {} bytes", size, offset, size_);
  }
  return data() + offset;
}

void Buffer::on_destruction(std::function<void()> callback) {
  const std::lock_guard lock(mutex_);
  callbacks_.push_back(std::move(callback));
}

}  // namespace lockstep::device
