#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "emulator/check/race/record.hpp"

namespace lockstep::check {

/// The accesses that are remembered for one aligned stretch of memory. It is cut into cells, as large as the
/// accesses so far allow, and each *plane* holds one record for each cell. Most memory needs only one.
struct Chunk {
  static constexpr unsigned kShift = 10;
  static constexpr uint64_t kBytes = uint64_t{1} << kShift;
  static constexpr unsigned kMostPlanes = 3;

  void lock();
  void unlock() { is_locked.store(false, std::memory_order_release); }

  std::array<Record*, kMostPlanes> planes;
  uint8_t plane_count;
  uint8_t cell_shift;
  std::atomic<bool> is_locked;
};

/// The chunks of all memory, by address. They are made when first touched, and last until the launch ends.
class History {
 public:
  History() = default;
  History(const History&) = delete;
  History& operator=(const History&) = delete;
  ~History();

  /// One thread's way into a history. A chunk that other threads can reach must be locked while it is used.
  class Cursor {
   public:
    explicit Cursor(History& history) : history_(history) {}

    Chunk& chunk_at(uint64_t address) {
      const uint64_t number = address >> kBlockShift;
      Block& cached = recent_[number % recent_.size()];
      if (cached.number != number) [[unlikely]]
        cached = {number, find_block(number)};
      return cached.chunks[(address >> Chunk::kShift) % kChunksInBlock];
    }

    /// Gives the chunk a plane if it has none, and cells of at most 2^shift bytes.
    void fit(Chunk& chunk, unsigned shift);
    /// False if the chunk has all the planes that it may.
    bool add_plane(Chunk& chunk);

   private:
    struct Block {
      uint64_t number = ~uint64_t{0};
      Chunk* chunks = nullptr;
    };

    Chunk* find_block(uint64_t number);
    void* allocate(size_t bytes);
    Record* allocate_plane(unsigned shift);
    bool may_have(unsigned planes, unsigned shift) const;

    History& history_;
    std::array<Block, 256> recent_;
    std::byte* free_ = nullptr;  // The rest of the slab that is being used.
    size_t free_bytes_ = 0;
    std::array<std::vector<Record*>, 4> spare_planes_;  // By shift.
  };

 private:
  static constexpr unsigned kBlockShift = 20;
  static constexpr size_t kChunksInBlock = size_t{1} << (kBlockShift - Chunk::kShift);

  std::mutex blocks_mutex_;  // Taken before slabs_mutex_.
  std::unordered_map<uint64_t, Chunk*> blocks_;
  std::mutex slabs_mutex_;
  std::vector<void*> slabs_;
  std::atomic<bool> is_large_ = false;
};

}  // namespace lockstep::check
