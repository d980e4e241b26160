#pragma once

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>

namespace lockstep::check {

/// Which bits of a block of memory hold no value. Threads may use different bytes at once. A block that is
/// untouched, or has always been defined, takes no memory.
class Contents {
 public:
  /// Throws std::bad_alloc.
  Contents(uint64_t size, bool is_defined);

  uint64_t size() const { return size_; }
  /// May be false even if all is defined, until settle() has looked.
  bool is_defined() const { return defined_below_.load(std::memory_order_acquire) == size_; }
  /// Finds out whether all is defined. Repeated calls look at each defined byte only once.
  bool settle();

  /// A mask of `T`'s size, with a bit set for each that is undefined. Only if !is_defined().
  template <class T>
  T mask_at(uint64_t offset) const {
    T defined;
    std::memcpy(&defined, &defined_bits_[offset], sizeof defined);
    return ~defined;
  }

  /// Only if !is_defined(), or after expect_undefined().
  template <class T>
  void set_mask(uint64_t offset, T mask) {
    const T defined = ~mask;
    std::memcpy(&defined_bits_[offset], &defined, sizeof defined);
  }
  /// Must come before any bit at or after `offset` is made undefined.
  void expect_undefined(uint64_t offset);

  void define(uint64_t offset, uint64_t size);
  void forget_all();
  void copy(uint64_t offset, const Contents& source, uint64_t source_offset, uint64_t size);

 private:
  void allocate();

  uint64_t size_;
  std::atomic<uint64_t> defined_below_;
  std::once_flag is_allocated_;
  std::unique_ptr<uint8_t[], decltype(&std::free)> defined_bits_{nullptr, std::free};
};

}  // namespace lockstep::check
