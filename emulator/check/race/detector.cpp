#include "emulator/check/race/detector.hpp"

#include <cstring>
#include <utility>

namespace lockstep::check {

using isa::Scope;

/// The accesses of one subgroup at one site, each of which moves a `T`.
template <class T, Memory kMemory>
class RaceDetector::Pass {
 public:
  Pass(RaceDetector& detector, const Accesses& accesses, uint64_t time)
      : detector_(detector),
        layout_(detector.layout_),
        cursor_(detector.cursors_[kMemory]),
        accesses_(accesses),
        site_(detector.sites_[accesses.site]),
        first_(detector.order_.stamp(time) |
               Record{accesses.subgroup} * detector.subgroup_size_ << layout_.item_shift |
               Record{accesses.site} << RecordLayout::kSiteShift | (site_.kind != Site::Read ? kWrites : 0) |
               (site_.is_atomic && site_.note.scope >= (kMemory == kLocal ? Scope::WorkGroup : Scope::Device)
                    ? 0
                    : kPlain) |
               (site_.is_async ? kAsync : 0)),
        group_start_(detector.order_.stamp(0)),
        settled_span_(detector.order_.barrier_time(kMemory) << layout_.time_shift),
        subgroup_span_(detector.order_.subgroup_barrier_time(accesses.subgroup, kMemory)
                       << layout_.time_shift),
        group_span_(Record{1} << layout_.group_shift),
        item_mask_(-group_span_ | ((Record{1} << layout_.time_shift) - (Record{1} << layout_.item_shift))),
        subgroup_mask_(item_mask_ & ~(Record{detector.subgroup_size_ - 1} << layout_.item_shift)) {}
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  ~Pass() { leave(); }

  void run() {
    engine::LaneMask lanes = accesses_.lanes;
    // Two readers of one place stand for them all.
    if (accesses_.is_uniform && site_.kind == Site::Read)
      lanes = engine::LaneMask{1} << engine::first_lane(lanes) | engine::LaneMask{1}
                                                                     << engine::last_lane(lanes);
    if (site_.kind == Site::Write && !site_.is_atomic) {
      for_lanes(lanes, [&](unsigned lane) { access<true>(lane); });
    } else {
      for_lanes(lanes, [&](unsigned lane) { access<false>(lane); });
    }
  }

 private:
  static constexpr unsigned kSizeShift = std::countr_zero(sizeof(T));

  /// A plain write is made here too, ahead of the kernel's own and under the lock, so that whoever finds its
  /// record can tell whether it wrote the same value.
  template <bool kStores>
  [[gnu::always_inline]] void access(unsigned lane) {
    const uint64_t address = accesses_.base + accesses_.offsets[lane];
    const Record now = first_ + (Record{lane} << layout_.item_shift);
    if (address >> Chunk::kShift != chunk_number_) enter(address);
    if (has_own_cells_) [[likely]] {
      const size_t cell = address % Chunk::kBytes >> kSizeShift;
      if (!try_quickly(cell, now)) visit(cell, now, address, lane);
    } else {
      access_in_parts(address, now, lane);
    }
    if (!kStores) return;
    const auto value = static_cast<T>(accesses_.values[lane]);
    std::memcpy(reinterpret_cast<void*>(address), &value, sizeof value);
  }

  [[gnu::noinline]] void access_in_parts(uint64_t address, Record now, unsigned lane) {
    for (uint64_t part = address; part < address + sizeof(T); part += uint64_t{1} << chunk_->cell_shift) {
      if (part >> Chunk::kShift != chunk_number_) enter(part);
      visit(part % Chunk::kBytes >> chunk_->cell_shift, now, address, lane);
    }
  }

  void enter(uint64_t address) {
    leave();
    chunk_ = &cursor_.chunk_at(address);
    chunk_number_ = address >> Chunk::kShift;
    if (kMemory == kGlobal) chunk_->lock();
    const unsigned shift = accesses_.is_aligned ? kSizeShift : 0;
    if (chunk_->plane_count == 0 || chunk_->cell_shift > shift) [[unlikely]]
      cursor_.fit(*chunk_, shift);
    has_own_cells_ = chunk_->cell_shift == kSizeShift;
  }

  void leave() {
    if (kMemory == kGlobal && chunk_ != nullptr) std::exchange(chunk_, nullptr)->unlock();
  }

  bool is_settled(Record record) const {
    return record - group_start_ < settled_span_ && (record & kAsync) == 0;
  }

  /// Whether nothing can race with it any more.
  bool is_gone(Record record) const {
    return record == 0 || (kMemory == kLocal && (record - group_start_ >= group_span_ || is_settled(record)));
  }

  /// What Order::precedes() would say for the commonest reasons.
  bool plainly_precedes(Record record, Record now) const {
    if (((record | now) & kAsync) != 0) return is_settled(record);
    return ((record ^ now) & item_mask_) == 0 ||
           record - group_start_ < (((record ^ now) & subgroup_mask_) == 0
                                        ? std::max(subgroup_span_, settled_span_)
                                        : settled_span_);
  }

  /// Handles a cell whose only record, if any, the new one supersedes.
  [[gnu::always_inline]] bool try_quickly(size_t cell, Record now) {
    for (unsigned plane = 1; plane < chunk_->plane_count; ++plane) {
      if (!is_gone(chunk_->planes[plane][cell])) return false;
    }
    Record& only = chunk_->planes[0][cell];
    if (!is_gone(only) && !(is_as_strong(now, only) && plainly_precedes(only, now))) return false;
    only = now;
    return true;
  }

  void visit(size_t cell, Record now, uint64_t address, unsigned lane) {
    Record* vacant = nullptr;
    bool is_covered = false;
    for (unsigned plane = chunk_->plane_count; plane-- > 0;) {
      Record& record = chunk_->planes[plane][cell];
      if (!is_gone(record)) {
        const bool precedes =
            plainly_precedes(record, now) || (may_conflict(record, now) && judge(record, now, address, lane));
        if (!precedes || !is_as_strong(now, record)) {
          // By the same work-item, at the same time.
          is_covered |= (record ^ now) >> layout_.item_shift == 0 && is_as_strong(record, now) &&
                        ((record | now) & kAsync) == 0;
          continue;
        }
        record = 0;
      }
      vacant = &record;
    }
    if (is_covered) return;
    if (vacant == nullptr) vacant = make_room(cell, now);
    if (vacant != nullptr) *vacant = now;
  }

  /// Whether the record precedes the new access. If it does not, reports any race.
  [[gnu::noinline]] bool judge(Record record, Record now, uint64_t address, unsigned lane) {
    if (detector_.order_.precedes(record, now, kMemory)) return true;
    const Site& other = detector_.sites_[layout_.site(record)];
    if (site_.is_atomic && other.is_atomic &&
        detector_.order_.distance(record, now) <= std::min(site_.note.scope, other.note.scope))
      return false;
    const auto is_plain_write = [](const Site& site) { return site.kind == Site::Write && !site.is_atomic; };
    const auto value = static_cast<T>(site_.kind == Site::Write ? accesses_.values[lane] : 0);
    const bool is_same = is_plain_write(site_) && is_plain_write(other) &&
                         std::memcmp(reinterpret_cast<void*>(address), &value, sizeof value) == 0;
    detector_.found_.push_back({record, now, address, is_same});
    return false;
  }

  /// The record to give up for the new one, or null to do without that.
  Record* make_room(size_t cell, Record now) {
    Record* nearest = nullptr;
    unsigned alike = 0;
    for (unsigned plane = 0; plane < chunk_->plane_count; ++plane) {
      Record& record = chunk_->planes[plane][cell];
      if (((record ^ now) & kSort) != 0) continue;
      ++alike;
      if (nearest == nullptr ||
          std::pair(distance(record, now), record) < std::pair(distance(*nearest, now), *nearest))
        nearest = &record;
    }
    // Two of a sort are enough.
    if (alike < 2 && cursor_.add_plane(*chunk_)) return &chunk_->planes[chunk_->plane_count - 1][cell];
    if (alike >= 2) return nearest;
    Record* weakest = &chunk_->planes[0][cell];
    for (unsigned plane = 1; plane < chunk_->plane_count; ++plane) {
      Record& record = chunk_->planes[plane][cell];
      if ((record & kSort) < (*weakest & kSort)) weakest = &record;
    }
    if (nearest != nullptr) return nearest;
    return chunk_->plane_count > 1 || (now & kWrites) != 0 ? weakest : nullptr;
  }

  /// As Order::distance().
  unsigned distance(Record a, Record b) const {
    return ((a ^ b) >= group_span_ ? 1 : 0) + (((a ^ b) & subgroup_mask_) != 0 ? 1 : 0) +
           (((a ^ b) & item_mask_) != 0 ? 1 : 0);
  }

  RaceDetector& detector_;
  const RecordLayout layout_;
  History::Cursor& cursor_;
  const Accesses accesses_;
  const Site& site_;
  const Record first_;  // For lane 0.
  // A record is of this work-group, and older than some time, if it lies within a span from the start.
  const Record group_start_, settled_span_, subgroup_span_, group_span_;
  // The bits that are the same in the records of one work-item, and of one subgroup.
  const Record item_mask_, subgroup_mask_;

  Chunk* chunk_ = nullptr;
  uint64_t chunk_number_ = ~uint64_t{0};
  bool has_own_cells_ = false;  // Each access is one cell of the chunk.
};

RaceDetector::RaceDetector(const RecordLayout& layout, const Sites& sites, unsigned subgroup_size,
                           SharedRaceState& shared)
    : layout_(layout),
      sites_(sites),
      subgroup_size_(subgroup_size),

      order_(layout, sites, subgroup_size, shared.releases),
      cursors_{History::Cursor(local_), History::Cursor(shared.global)} {}

std::span<const Race> RaceDetector::access(const Accesses& accesses, Memory memory, uint64_t time) {
  found_.clear();
  if (!order_.has_time()) return {};
  with_type_of_size(sites_[accesses.site].size, [&]<class T> {
    memory == kLocal ? Pass<T, kLocal>(*this, accesses, time).run()
                     : Pass<T, kGlobal>(*this, accesses, time).run();
  });
  return found_;
}

}  // namespace lockstep::check
