#include "emulator/check/race/detector.hpp"

#include <cstring>
#include <utility>

namespace lockstep::check {
namespace {

using isa::Scope;

Record flags_of(const Site& site, Memory memory) {
  const Scope widest = memory == kLocal ? Scope::WorkGroup : Scope::Device;
  return (site.kind != Site::Read ? kWrites : 0) | (site.is_async ? kAsync : 0) |
         (!site.is_atomic            ? kPlain | kExposed
          : site.note.scope < widest ? kExposed
                                     : 0);
}

/// What Order would say for the commonest reasons, from a record's bits alone. It is of the running
/// work-group, and older than some time, if it lies within a span from the group's start.
template <Memory kMemory>
class QuickOrder {
 public:
  QuickOrder(const RecordLayout& layout, const Order& order, unsigned subgroup, unsigned subgroup_size)
      : group_start_(order.stamp(0)),
        settled_span_(order.barrier_time(kMemory) << layout.time_shift),
        subgroup_span_(
            std::max(settled_span_, order.subgroup_barrier_time(subgroup, kMemory) << layout.time_shift)),
        group_span_(Record{1} << layout.group_shift),
        item_mask_(-group_span_ | ((Record{1} << layout.time_shift) - (Record{1} << layout.item_shift))),
        subgroup_mask_(item_mask_ & ~(Record{subgroup_size - 1} << layout.item_shift)) {}

  /// Whether nothing can race with it any more.
  bool is_gone(Record record) const {
    return record == 0 || (kMemory == kLocal && (record - group_start_ >= group_span_ || is_settled(record)));
  }

  bool plainly_precedes(Record record, Record now) const {
    if (((record | now) & kAsync) != 0) return is_settled(record);
    return ((record ^ now) & item_mask_) == 0 ||
           record - group_start_ < (((record ^ now) & subgroup_mask_) == 0 ? subgroup_span_ : settled_span_);
  }

  /// As Order::distance().
  unsigned distance(Record a, Record b) const {
    return ((a ^ b) >= group_span_ ? 1 : 0) + (((a ^ b) & subgroup_mask_) != 0 ? 1 : 0) +
           (((a ^ b) & item_mask_) != 0 ? 1 : 0);
  }

 private:
  bool is_settled(Record record) const {
    return record - group_start_ < settled_span_ && (record & kAsync) == 0;
  }

  Record group_start_, settled_span_, subgroup_span_, group_span_;
  // The bits that are the same in the records of one work-item, and of one subgroup.
  Record item_mask_, subgroup_mask_;
};

}  // namespace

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
               Record{accesses.site} << RecordLayout::kSiteShift | flags_of(site_, kMemory)),
        quick_(layout_, detector.order_, accesses.subgroup, detector.subgroup_size_) {}
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  ~Pass() { leave(); }

  void run() {
    engine::LaneMask lanes = accesses_.lanes;
    AgreeingWriters& agreeing = detector_.agreeing_;
    agreeing.move_to(first_ >> layout_.item_shift);
    if (site_.kind == Site::Read && !agreeing.is_empty()) {
      engine::for_each_lane(lanes, [&](unsigned lane) {
        if (agreeing.has(accesses_.base + accesses_.offsets[lane], sizeof(T), lane))
          lanes &= ~(engine::LaneMask{1} << lane);
      });
    }
    // Two readers of one place stand for them all.
    if (accesses_.is_uniform && site_.kind == Site::Read && lanes != 0)
      lanes = (lanes & -lanes) | engine::LaneMask{1} << engine::last_lane(lanes);
    const bool stores = site_.kind == Site::Write && !site_.is_atomic;
    for (unsigned half = 0; lanes != 0; half += 64, lanes >>= 64) {
      for (auto left = static_cast<uint64_t>(lanes); left != 0;) {
        const unsigned lane = half + std::countr_zero(left);
        const uint64_t address = accesses_.base + accesses_.offsets[lane];
        if (address >> Chunk::kShift != chunk_number_) enter(address);
        const uint64_t before = left;
        if (has_own_cells_)
          left = stores ? replace_records<true>(half, left) : replace_records<false>(half, left);
        if (left != before) continue;
        access_in_parts(address, first_ + (Record{lane} << layout_.item_shift), lane);
        if (stores) store(address, (*accesses_.values)[lane]);
        left &= left - 1;
      }
    }
  }

 private:
  using Quick = QuickOrder<kMemory>;
  static constexpr unsigned kSizeShift = std::countr_zero(sizeof(T));

  /// A plain write is made here too, ahead of the kernel's own and under the lock, so that whoever finds its
  /// record can tell whether it wrote the same value.
  static void store(uint64_t address, T value) {
    std::memcpy(reinterpret_cast<void*>(address), &value, sizeof value);
  }

  /// The usual case, for as many of these lanes as it holds: the access is in the same chunk, and supersedes
  /// the cell's only record, if it has one. Gives the lanes that are left.
  template <bool kStores>
  uint64_t replace_records(unsigned half, uint64_t lanes) const {
    // Copies, which the compiler can see that no store changes.
    const Quick quick = quick_;
    const auto planes = chunk_->planes;
    const unsigned plane_count = chunk_->plane_count;
    const uint64_t start = accesses_.base - (chunk_number_ << Chunk::kShift);
    const uint64_t base = accesses_.base;
    const uint64_t* offsets = accesses_.offsets;
    const engine::LaneValues values =
        kStores ? engine::LaneValues{accesses_.values->words, accesses_.values->is_uniform}
                : engine::LaneValues{};
    const Record first = first_;
    const unsigned item_shift = layout_.item_shift;
    for (; lanes != 0; lanes &= lanes - 1) {
      const unsigned lane = half + std::countr_zero(lanes);
      const uint64_t offset = offsets[lane];
      if (start + offset >= Chunk::kBytes) break;
      const size_t cell = (start + offset) >> kSizeShift;
      const Record now = first + (Record{lane} << item_shift);
      if (plane_count > 1 &&
          (!quick.is_gone(planes[1][cell]) || (plane_count > 2 && !quick.is_gone(planes[2][cell]))))
        break;
      const Record only = planes[0][cell];
      if (!quick.is_gone(only) && !(is_as_strong(now, only) && quick.plainly_precedes(only, now))) break;
      planes[0][cell] = now;
      if (kStores) store(base + offset, values[lane]);
    }
    return lanes;
  }

  void access_in_parts(uint64_t address, Record now, unsigned lane) {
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

  void visit(size_t cell, Record now, uint64_t address, unsigned lane) {
    Record* vacant = nullptr;
    bool is_covered = false;
    for (unsigned plane = chunk_->plane_count; plane-- > 0;) {
      Record& record = chunk_->planes[plane][cell];
      if (!quick_.is_gone(record)) {
        const bool precedes = quick_.plainly_precedes(record, now) ||
                              (may_conflict(record, now) && judge(record, now, address, lane));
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
    const auto value = static_cast<T>(site_.kind == Site::Write ? (*accesses_.values)[lane] : 0);
    const bool is_same = is_plain_write(site_) && is_plain_write(other) &&
                         std::memcmp(reinterpret_cast<void*>(address), &value, sizeof value) == 0;
    detector_.found_.push_back({record, now, address, is_same});
    if (!is_same) return false;
    detector_.agreeing_.add(address, sizeof(T), lane);
    const uint64_t other_lane = (record >> layout_.item_shift) - (first_ >> layout_.item_shift);
    if (other_lane < detector_.subgroup_size_ && other.size == sizeof(T))
      detector_.agreeing_.add(address, sizeof(T), other_lane);
    return false;
  }

  /// The record to give up for the new one, or null to do without that. A new plane is best; then the nearest
  /// record of the same sort; then the weakest, though a cell's only record does not give way to a read.
  Record* make_room(size_t cell, Record now) {
    Record* nearest = nullptr;
    unsigned alike = 0;
    for (unsigned plane = 0; plane < chunk_->plane_count; ++plane) {
      Record& record = chunk_->planes[plane][cell];
      if (((record ^ now) & kSort) != 0) continue;
      ++alike;
      if (nearest == nullptr || std::pair(quick_.distance(record, now), record) <
                                    std::pair(quick_.distance(*nearest, now), *nearest))
        nearest = &record;
    }
    // Two of a sort are enough.
    if (alike < 2 && cursor_.add_plane(*chunk_)) return &chunk_->planes[chunk_->plane_count - 1][cell];
    if (nearest != nullptr) return nearest;
    Record* weakest = &chunk_->planes[0][cell];
    for (unsigned plane = 1; plane < chunk_->plane_count; ++plane) {
      Record& record = chunk_->planes[plane][cell];
      if ((record & kSort) < (*weakest & kSort)) weakest = &record;
    }
    return chunk_->plane_count > 1 || (now & kWrites) != 0 ? weakest : nullptr;
  }

  RaceDetector& detector_;
  const RecordLayout& layout_;
  History::Cursor& cursor_;
  const Accesses& accesses_;
  const Site& site_;
  const Record first_;  // For lane 0.
  const Quick quick_;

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
  order_.note_records(accesses.subgroup, memory);
  with_type_of_size(sites_[accesses.site].size, [&]<class T> {
    memory == kLocal ? Pass<T, kLocal>(*this, accesses, time).run()
                     : Pass<T, kGlobal>(*this, accesses, time).run();
  });
  return found_;
}

}  // namespace lockstep::check
