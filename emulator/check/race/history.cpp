#include "emulator/check/race/history.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <thread>

namespace lockstep::check {
namespace {

constexpr size_t kSlabBytes = size_t{2} << 20;
constexpr size_t kMostSpareSlabs = 128;
/// Past this many slabs, a chunk may take no more than kMostRecordBytes for each of its own bytes.
constexpr size_t kSlabsWithoutLimit = 32;
constexpr unsigned kMostRecordBytes = 8;

/// Keeps slabs from launch to launch, as faulting their pages in would take longer than the checks.
class SlabPool {
 public:
  void* take() {
    if (const std::lock_guard lock(mutex_); !spare_.empty()) {
      void* slab = spare_.back();
      spare_.pop_back();
      return slab;
    }
    void* slab = std::aligned_alloc(kSlabBytes, kSlabBytes);
    if (slab == nullptr) throw std::bad_alloc();
    madvise(slab, kSlabBytes, MADV_HUGEPAGE);
    return slab;
  }

  void give(void* slab) {
    const std::lock_guard lock(mutex_);
    spare_.size() < kMostSpareSlabs ? spare_.push_back(slab) : std::free(slab);
  }

 private:
  std::mutex mutex_;
  std::vector<void*> spare_;
};

/// Never destroyed, since kernels may still be running while the process exits.
SlabPool& pool() {
  static auto* const instance = new SlabPool;
  return *instance;
}

}  // namespace

void Chunk::lock() {
  constexpr unsigned kSpinsPerYield = 1024;
  while (is_locked.exchange(true, std::memory_order_acquire)) {
    for (unsigned spins = 1; is_locked.load(std::memory_order_relaxed); ++spins) {
      if (spins % kSpinsPerYield == 0) std::this_thread::yield();
    }
  }
}

History::~History() {
  for (void* slab : slabs_) pool().give(slab);
}

void* History::Cursor::allocate(size_t bytes) {
  if (bytes > free_bytes_) {
    const std::lock_guard lock(history_.slabs_mutex_);
    free_ = static_cast<std::byte*>(history_.slabs_.emplace_back(pool().take()));
    free_bytes_ = kSlabBytes;
    history_.is_large_ = history_.slabs_.size() > kSlabsWithoutLimit;
  }
  free_ += bytes;
  free_bytes_ -= bytes;
  return free_ - bytes;
}

Chunk* History::Cursor::find_block(uint64_t number) {
  const std::lock_guard lock(history_.blocks_mutex_);
  Chunk*& chunks = history_.blocks_[number];
  if (chunks == nullptr) {
    chunks = static_cast<Chunk*>(allocate(kChunksInBlock * sizeof(Chunk)));
    std::uninitialized_value_construct_n(chunks, kChunksInBlock);
  }
  return chunks;
}

Record* History::Cursor::allocate_plane(unsigned shift) {
  const size_t cells = Chunk::kBytes >> shift;
  std::vector<Record*>& spare = spare_planes_[shift];
  if (spare.empty()) spare.push_back(static_cast<Record*>(allocate(cells * sizeof(Record))));
  Record* plane = spare.back();
  spare.pop_back();
  std::fill_n(plane, cells, 0);
  return plane;
}

bool History::Cursor::may_have(unsigned planes, unsigned shift) const {
  return planes <= Chunk::kMostPlanes &&
         (!history_.is_large_ || planes * sizeof(Record) <= kMostRecordBytes << shift);
}

void History::Cursor::fit(Chunk& chunk, unsigned shift) {
  if (chunk.plane_count == 0) {
    chunk.cell_shift = shift;
    add_plane(chunk);
  }
  if (chunk.cell_shift <= shift) return;
  for (unsigned index = chunk.plane_count; index-- > 0;) {
    Record* coarse = chunk.planes[index];
    if (may_have(index + 1, shift)) {
      Record* fine = chunk.planes[index] = allocate_plane(shift);
      for (size_t cell = 0; cell < Chunk::kBytes >> shift; ++cell)
        fine[cell] = coarse[cell >> (chunk.cell_shift - shift)];
    } else {
      chunk.plane_count = index;
    }
    spare_planes_[chunk.cell_shift].push_back(coarse);
  }
  chunk.cell_shift = shift;
}

bool History::Cursor::add_plane(Chunk& chunk) {
  if (!may_have(chunk.plane_count + 1, chunk.cell_shift)) return false;
  chunk.planes[chunk.plane_count] = allocate_plane(chunk.cell_shift);
  ++chunk.plane_count;
  return true;
}

}  // namespace lockstep::check
