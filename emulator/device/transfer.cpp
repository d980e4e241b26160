#include "emulator/device/transfer.hpp"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>

#include "emulator/check/host_memory.hpp"
#include "emulator/device/error.hpp"
#include "emulator/device/pattern.hpp"

namespace lockstep::device {
namespace {

/// A thread must get this many bytes to be worth waking.
constexpr size_t kBytesPerThread = 1 << 20;
/// About what a last-level cache can keep for whoever reads the bytes next.
constexpr size_t kLargestCachedFill = 24 << 20;

/// Calls `work(first, count)` on parts that together make `units`. Each thread gets one part, since memcpy
/// and memset switch to streaming stores only for large sizes.
template <class Work>
void spread(Workers& workers, size_t units, size_t unit_size, const Work& work) {
  const size_t parts = std::min<size_t>(workers.count(), units * unit_size / kBytesPerThread);
  if (parts < 2) return work(0, units);
  const size_t part_size = (units + parts - 1) / parts;
  std::atomic<size_t> next = 0;
  workers.share([&] {
    for (size_t first = 0; (first = next.fetch_add(part_size)) < units;) {
      work(first, std::min(part_size, units - first));
    }
  });
}

size_t multiply_add(size_t a, size_t b, size_t addend) {
  size_t result = 0;
  if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, addend, &result)) {
    refuse(Problem::Value, "the region ends past the address space");
  }
  return result;
}

}  // namespace

bool overlap(const void* a, const void* b, size_t size) {
  const auto [low, high] = std::minmax({reinterpret_cast<uintptr_t>(a), reinterpret_cast<uintptr_t>(b)});
  return high - low < size;
}

void copy_bytes(Workers& workers, void* target, const void* source, size_t size) {
  check::note_copied(target, source, size);
  if (overlap(target, source, size)) {
    std::memmove(target, source, size);
    return;
  }
  spread(workers, size, 1, [&](size_t first, size_t count) {
    std::copy_n(static_cast<const std::byte*>(source) + first, count,
                static_cast<std::byte*>(target) + first);
  });
}

void fill_bytes(Workers& workers, void* target, std::span<const std::byte> pattern, size_t size) {
  check::note_written(target, size);
  const Pattern repeated(pattern);
  spread(workers, size / pattern.size(), pattern.size(), [&](size_t first, size_t count) {
    const std::span part(static_cast<std::byte*>(target) + first * pattern.size(), count * pattern.size());
    size > kLargestCachedFill ? repeated.write_around_caches(part) : repeated.write(part);
  });
}

Box::Box(const Region& origin, const Region& region, size_t row_pitch, size_t slice_pitch)
    : region_(region), row_pitch_(row_pitch ? row_pitch : region[0]) {
  if (std::ranges::count(region, 0) > 0) refuse(Problem::Value, "the region is empty");
  if (row_pitch_ < region[0]) {
    refuse(Problem::Value, "the row pitch {} is less than the region's width of {}", row_pitch_, region[0]);
  }
  const size_t packed_slice = multiply_add(region[1], row_pitch_, 0);
  slice_pitch_ = slice_pitch ? slice_pitch : packed_slice;
  if (slice_pitch_ < packed_slice) {
    refuse(Problem::Value, "the slice pitch {} is less than the {} bytes of a slice", slice_pitch_,
           packed_slice);
  }
  offset_ = multiply_add(origin[2], slice_pitch_, multiply_add(origin[1], row_pitch_, origin[0]));
  extent_ = multiply_add(region[2] - 1, slice_pitch_, multiply_add(region[1] - 1, row_pitch_, region[0]));
}

bool overlap(const PlacedBox& a, const PlacedBox& b) {
  if (!overlap(a.start, b.start, std::max(a.box.extent(), b.box.extent()))) return false;
  // The rows of each box lie in rising order, so one merging pass finds any two that meet.
  const size_t rows = a.box.row_count();
  for (size_t i = 0, j = 0; i < rows && j < rows; ++(a.row(i) < b.row(j) ? i : j)) {
    if (overlap(a.row(i), b.row(j), a.box.row_size())) return true;
  }
  return false;
}

void copy_box(Workers& workers, const PlacedBox& target, const PlacedBox& source) {
  const size_t row_size = source.box.row_size();
  const size_t size = source.box.row_count() * row_size;
  if (source.box.extent() == size && target.box.extent() == size) {
    return copy_bytes(workers, target.start, source.start, size);
  }
  spread(workers, source.box.row_count(), row_size, [&](size_t first, size_t count) {
    for (size_t row = first; row < first + count; ++row) {
      check::note_copied(target.row(row), source.row(row), row_size);
      std::memmove(target.row(row), source.row(row), row_size);
    }
  });
}

void fill_box(Workers& workers, const PlacedBox& target, std::span<const std::byte> pattern) {
  const size_t row_size = target.box.row_size();
  const size_t size = target.box.row_count() * row_size;
  if (target.box.extent() == size) return fill_bytes(workers, target.start, pattern, size);
  const Pattern repeated(pattern);
  spread(workers, target.box.row_count(), row_size, [&](size_t first, size_t count) {
    for (size_t row = first; row < first + count; ++row) {
      check::note_written(target.row(row), row_size);
      repeated.write({target.row(row), row_size});
    }
  });
}

}  // namespace lockstep::device
