#include "emulator/check/contents.hpp"

#include <algorithm>
#include <new>

namespace lockstep::check {
namespace {

constexpr uint8_t kDefined = 0xFF;

}  // namespace

Contents::Contents(uint64_t size, bool is_defined) : size_(size), defined_below_(is_defined ? size : 0) {
  if (!is_defined) allocate();
}

void Contents::allocate() {
  std::call_once(is_allocated_, [&] {
    defined_bits_.reset(static_cast<uint8_t*>(std::calloc(size_ + 1, 1)));
    if (!defined_bits_) throw std::bad_alloc();
    std::memset(defined_bits_.get(), kDefined, defined_below_);
  });
}

bool Contents::settle() {
  uint64_t start = defined_below_;
  uint64_t end = start;
  while (end + sizeof(uint64_t) <= size_ && mask_at<uint64_t>(end) == 0) end += sizeof(uint64_t);
  while (end < size_ && mask_at<uint8_t>(end) == 0) ++end;
  if (end != start) defined_below_.compare_exchange_strong(start, end);
  return is_defined();
}

void Contents::expect_undefined(uint64_t offset) {
  uint64_t below = defined_below_;
  if (offset >= below) return;
  allocate();
  while (offset < below && !defined_below_.compare_exchange_weak(below, offset)) continue;
}

void Contents::define(uint64_t offset, uint64_t size) {
  if (!is_defined()) std::memset(&defined_bits_[offset], kDefined, size);
}

void Contents::forget_all() {
  expect_undefined(0);
  std::fill_n(defined_bits_.get(), size_, 0);
}

void Contents::copy(uint64_t offset, const Contents& source, uint64_t source_offset, uint64_t size) {
  if (source.defined_below_ >= source_offset + size) return define(offset, size);
  expect_undefined(offset);
  std::memmove(&defined_bits_[offset], &source.defined_bits_[source_offset], size);
}

}  // namespace lockstep::check
