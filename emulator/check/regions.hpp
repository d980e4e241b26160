#pragma once

#include <utility>

#include "emulator/check/context.hpp"

namespace lockstep::check {

/// What a worker knows of the memory that one base and size lead to.
struct Region {
  /// So many bytes share one entry of `origins`.
  static constexpr uint64_t kOriginBytes = 4;

  size_t origin_count() const { return bounds.size / kOriginBytes + 1; }
  engine::Place locate(const engine::Worker& worker, unsigned lane, uint64_t offset) const {
    return worker.locate(lane, bounds.base, bounds.size, offset);
  }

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

/// The regions that one worker has met.
class Regions {
 public:
  explicit Regions(Context& context) : context_(context), last_by_site_(context.sites.size()) {}

  /// Local memory loses its contents, though only once the new work-group touches it.
  void begin_group() { ++generation_; }

  Region& find(uint32_t site, Block bounds) {
    Region*& region = last_by_site_[site];
    if (region == nullptr || region->bounds != bounds) [[unlikely]]
      region = &find_or_make(bounds);
    if (region->space == isa::Space::Local && std::exchange(region->generation, generation_) != generation_ &&
        context_.wants(Check::Uninit)) {
      region->contents->forget_all();
      region->origins.clear();
    }
    return *region;
  }

 private:
  Region& find_or_make(Block bounds);
  Region make(Block bounds) const;

  Context& context_;
  uint64_t generation_ = 0;
  std::map<Block, Region> regions_;
  std::vector<Region*> last_by_site_;
};

}  // namespace lockstep::check
