#include "emulator/device/pattern.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace lockstep::device {
namespace {

constexpr size_t kBlock = Pattern::kLongest;

/// Writes `count` copies of a block of kBlock bytes, to an address that is a multiple of that size.
using BlockWriter = void(std::byte* target, const std::byte* block, size_t count);

// The choice of a clone would run before ThreadSanitizer is ready for it.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
[[gnu::target_clones("avx2", "default")]]
#endif
void store_vectors(std::byte* target, const std::byte* block, size_t count) {
  using Vector [[gnu::vector_size(32), gnu::may_alias]] = uint64_t;
  Vector parts[kBlock / sizeof(Vector)];
  std::memcpy(parts, block, kBlock);
  auto* next = reinterpret_cast<Vector*>(target);
  for (size_t index = 0; index < count; ++index) {
#pragma GCC unroll 4
    for (const Vector& part : parts) *next++ = part;
  }
}

#if defined(__x86_64__)

/// For a block that repeats every eight bytes. As in memset, the instruction does not read what it replaces.
void store_words(std::byte* target, const std::byte* block, size_t count) {
  constexpr size_t kBlocksWorthStarting = 16;
  if (count < kBlocksWorthStarting) return store_vectors(target, block, count);
  uint64_t word = 0;
  std::memcpy(&word, block, sizeof word);
  size_t words = count * (kBlock / sizeof word);
  asm volatile("rep stosq" : "+D"(target), "+c"(words) : "a"(word) : "memory");
}

void stream_vectors(std::byte* target, const std::byte* block, size_t count) {
  __m128i parts[kBlock / sizeof(__m128i)];
  std::memcpy(parts, block, kBlock);
  auto* next = reinterpret_cast<__m128i*>(target);
  for (size_t index = 0; index < count; ++index) {
#pragma GCC unroll 8
    for (const __m128i& part : parts) _mm_stream_si128(next++, part);
  }
  _mm_sfence();
}

#else

constexpr BlockWriter& store_words = store_vectors;
constexpr BlockWriter& stream_vectors = store_vectors;

#endif

/// The unaligned head and the tail are copied, and the whole blocks between them go to `write_blocks`.
void write_with(BlockWriter& write_blocks, const std::byte* repeated, std::span<std::byte> target) {
  const size_t head = std::min(-reinterpret_cast<uintptr_t>(target.data()) % kBlock, target.size());
  const size_t blocks = (target.size() - head) / kBlock;
  std::copy_n(repeated, head, target.data());
  write_blocks(target.data() + head, repeated + head, blocks);
  const std::span tail = target.subspan(head + blocks * kBlock);
  std::copy_n(repeated + head, tail.size(), tail.data());
}

}  // namespace

Pattern::Pattern(std::span<const std::byte> bytes) {
  std::ranges::copy(bytes, repeated_.data());
  for (size_t filled = bytes.size(); filled < repeated_.size(); filled *= 2) {
    std::copy_n(repeated_.data(), filled, repeated_.data() + filled);
  }
  while (std::memcmp(repeated_.data(), repeated_.data() + period_, bytes.size()) != 0) period_ *= 2;
}

void Pattern::write(std::span<std::byte> target) const {
  if (period_ == 1) {
    std::fill_n(target.data(), target.size(), repeated_[0]);
  } else {
    write_with(period_ <= sizeof(uint64_t) ? store_words : store_vectors, repeated_.data(), target);
  }
}

void Pattern::write_around_caches(std::span<std::byte> target) const {
  write_with(stream_vectors, repeated_.data(), target);
}

}  // namespace lockstep::device
