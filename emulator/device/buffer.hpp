#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "emulator/device/allocations.hpp"
#include "emulator/device/description.hpp"
#include "emulator/device/dispatch/launch.hpp"

namespace lockstep::device {

/// Memory that kernels can reach for as long as this object lives. The host uses it in place.
class Buffer {
 public:
  /// Zeroed memory. `alignment` is a power of two. Throws an Error if `size` is 0 or past the device's
  /// limit, and std::bad_alloc.
  static std::shared_ptr<Buffer> allocate(const Description& device, size_t size,
                                          size_t alignment = kBufferAlignment, Reuse reuse = Reuse::AtOnce);
  /// The caller's own memory, which must outlive the buffer.
  static std::shared_ptr<Buffer> borrow(const Description& device, void* data, size_t size);
  /// A part of `parent`, with bounds of its own.
  static std::shared_ptr<Buffer> slice(std::shared_ptr<Buffer> parent, size_t offset, size_t size);

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  std::byte* data() const { return data_.get(); }
  size_t size() const { return size_; }
  Allocation bounds() const { return {reinterpret_cast<uintptr_t>(data()), size_}; }

  /// The first of `size` bytes at `offset`. Throws an Error unless all of them are inside.
  std::byte* at(size_t offset, size_t size) const;

  Permission permission = Permission::ReadWrite;

  /// Callbacks run when nothing uses the buffer any more, the last added first.
  void on_destruction(std::function<void()> callback);

 private:
  Buffer(std::shared_ptr<std::byte> data, size_t size) : data_(std::move(data)), size_(size) {}

  std::shared_ptr<std::byte> data_;
  size_t size_;
  std::shared_ptr<Buffer> parent_;
  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace lockstep::device
