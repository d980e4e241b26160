#pragma once

#include "emulator/check/undefined_uses.hpp"

namespace lockstep::check {

/// Checks one worker's accesses to memory, and keeps track of what they leave undefined.
class MemoryChecks {
 public:
  MemoryChecks(Context& context, UndefinedUses& undefined);

  Order& order() { return races_.order(); }
  void begin_group();

  /// For any site whose first operand is a pointer. `time` is as for RaceDetector::access(). Returns whether
  /// the event has results.
  bool visit(const Event& event, uint64_t time);

 private:
  /// What one base and size lead to.
  struct Region {
    Block bounds;
    isa::Space space;
    bool may_read = true;
    bool may_write = true;
    std::vector<Mapping> mappings;
    std::shared_ptr<Contents> contents;  ///< Null if they are not followed.
    uint64_t start = 0;                  ///< Of the bounds, within the contents.
    uint64_t generation = 0;             ///< Of the work-group that last touched local memory.
    /// Unless it is global: for each word, the origin of the undefined value last stored there, if any.
    std::vector<uint32_t> origins;
  };

  Region& find_region(uint32_t site, Block bounds);
  Region make_region(Block bounds) const;
  bool visit_region(const Event& event, engine::LaneMask lanes, Region& region, uint64_t time);
  void check_alignment(const Site& site, const Accesses& accesses, const Region& region);
  void check_permissions(const Site& site, const Accesses& accesses, const Region& region);
  void check_races(const Site& site, const Accesses& accesses, const Region& region, uint64_t time);
  void report_race(const Race& race, const Region& region);
  template <class T>
  bool read_contents(const Event& event, const Accesses& accesses, Region& region);
  template <class T>
  void write_contents(const Event& event, const Accesses& accesses, Region& region, bool has_old_masks);
  engine::Place locate(const Region& region, unsigned lane, uint64_t offset) const;

  Context& context_;
  UndefinedUses& undefined_;
  RecordLayout layout_;
  RaceDetector races_;
  uint64_t generation_ = 0;
  std::map<Block, Region> regions_;
  std::vector<Region*> last_regions_;  // By site.
};

}  // namespace lockstep::check
