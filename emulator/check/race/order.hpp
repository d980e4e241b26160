#pragma once

#include <array>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "emulator/check/race/facts.hpp"
#include "emulator/check/race/record.hpp"
#include "emulator/check/sites.hpp"

// The happens-before relation of OpenCL's memory model, which is kept apart for local and global memory.
//
// Each work-group has one clock, which ticks at every barrier and release. A barrier is then one number: all
// that the work-group, or the subgroup, did before that time comes before what it does now. Only what atomics
// pass on needs vector clocks, whose keys stand for a work-item, a subgroup or a whole work-group.

namespace lockstep::check {

enum Memory : uint8_t { kLocal, kGlobal };

template <class T>
using ByMemory = std::array<T, 2>;

/// What has been released, at the device's scope, through each atomic object. Thread-safe.
class DeviceReleases {
 public:
  Facts read(uint64_t address);
  void add(uint64_t address, const Facts& facts, int64_t& budget);

 private:
  struct alignas(64) Shard {
    std::mutex mutex;
    std::unordered_map<uint64_t, Facts> facts;
  };
  Shard& shard_of(uint64_t address) { return shards_[address / 4 % shards_.size()]; }

  std::array<Shard, 7> shards_;
};

/// The order among the accesses of the work-group that one worker is running, and those that it knows of.
class Order {
 public:
  Order(const RecordLayout& layout, const Sites& sites, unsigned subgroup_size, DeviceReleases& device);

  void begin_group(uint64_t group, uint32_t items);

  /// False once the clock has run out, after which accesses are not to be recorded.
  bool has_time() const { return now_ < layout_.latest_time(); }
  uint64_t now() const { return now_; }
  /// The record of an access, but for its work-item, site and flags.
  Record stamp(uint64_t time) const { return group_ << layout_.group_shift | time << layout_.time_shift; }
  uint64_t barrier_time(Memory memory) const { return whole_group_.barrier[memory]; }
  uint64_t subgroup_barrier_time(unsigned subgroup, Memory memory) const {
    return subgroups_[subgroup].barrier[memory];
  }

  void note_records(unsigned subgroup, Memory memory) {
    whole_group_.has_records[memory] = subgroups_[subgroup].has_records[memory] = true;
  }

  /// Whether an earlier access happens before one that is being made.
  bool precedes(Record earlier, Record now, Memory memory) const;
  /// The narrowest scope that holds the work-items of both.
  isa::Scope distance(Record a, Record b) const;

  /// The note's number names further memory, for which the barrier passes on only what has been acquired.
  void barrier(isa::Note note);
  /// `memory` has bits of Note::Memory.
  void subgroup_barrier(unsigned subgroup, uint8_t memory);
  void fence(uint32_t item, isa::Note note);
  void read_atomic(uint32_t item, uint64_t address, Memory where, isa::Note note);
  void write_atomic(uint32_t item, uint64_t address, Memory where, isa::Note note);
  /// Must follow fences and atomic writes, before their work-items do anything else.
  void tick() { ++now_; }

  /// Gives the time that the copy's accesses are to have.
  uint64_t start_copy();
  void finish_copy(uint64_t time) { std::erase(copies_, time); }

 private:
  static constexpr size_t kScopes = 4;
  template <class T>
  using ByScope = std::array<T, kScopes>;

  /// A subgroup or the work-group.
  struct Team {
    ByMemory<uint64_t> barrier{};
    ByMemory<Facts> known;
    ByMemory<bool> has_records{};  ///< If not, there is nothing to be known of it.
  };

  /// All that comes before some point in a work-item's life.
  struct Past {
    Facts known;
    ByScope<uint64_t> times{};  ///< Before which its own accesses, its subgroup's and its group's do.
  };

  struct Item {
    ByMemory<Facts> known;
    ByMemory<ByScope<Past>> fenced;    ///< At its last release fence of at least that scope.
    ByMemory<ByScope<Facts>> offered;  ///< Read by relaxed atomics, for an acquire fence to take.
    /// What it did before this time was fenced before a barrier that itself ordered nothing.
    ByMemory<uint64_t> published{};
  };

  uint64_t key(uint64_t group, uint32_t item, isa::Scope scope) const;
  bool knows(const Facts& facts, Record earlier) const;
  Item& state_of(uint32_t item);
  Past past_of(uint32_t item, Memory memory);
  Facts as_facts(const Past& past, uint32_t item);
  bool passes_within_group(isa::Scope scope, Memory where) const;
  ByMemory<Facts>& group_releases(uint32_t item, uint64_t address, isa::Scope scope);

  const RecordLayout& layout_;
  unsigned subgroup_size_;
  DeviceReleases& device_;
  ByScope<bool> uses_scope_{};
  bool uses_local_memory_ = false;
  int64_t budget_;

  uint64_t group_ = 0;
  uint32_t item_count_ = 0;
  uint64_t now_ = 0;
  Team whole_group_;
  std::vector<Team> subgroups_;
  std::vector<Item> items_;  // Empty until one of them fences or acquires.
  std::unordered_map<uint64_t, ByMemory<Facts>> group_releases_;
  std::vector<uint64_t> copies_;  // The times of those under way.
};

}  // namespace lockstep::check
