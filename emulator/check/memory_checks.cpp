#include "emulator/check/memory_checks.hpp"

#include "emulator/check/access_reports.hpp"

namespace lockstep::check {
namespace {

using engine::LaneMask;
using isa::Space;

// The operands of an access.
enum Operand : size_t { kBase, kSize, kOffset, kValue, kMask, kOrigin };

/// Drops the lanes whose offsets are past `last`, which the engine reports, and makes their results zero.
/// Gives all the offsets ORed together.
[[gnu::always_inline]] inline uint64_t keep_within(uint64_t last, Accesses& accesses, uint64_t* results) {
  uint64_t offset_bits = 0;
  uint64_t margin_bits = 0;
  for_lanes(accesses.lanes, [&](unsigned lane) {
    offset_bits |= accesses.offsets[lane];
    margin_bits |= last - accesses.offsets[lane];
  });
  // An offset that is out of bounds is negative, or leaves a negative margin.
  if (static_cast<int64_t>(offset_bits | margin_bits) < 0) [[unlikely]] {
    engine::for_each_lane(accesses.lanes, [&](unsigned lane) {
      if (accesses.offsets[lane] <= last) return;
      accesses.lanes &= ~(LaneMask{1} << lane);
      results[lane] = 0;
    });
  }
  return offset_bits;
}

}  // namespace

MemoryChecks::MemoryChecks(Context& context, UndefinedUses& undefined)
    : context_(context),
      undefined_(undefined),
      layout_(engine::volume(context.worker.group_count()), engine::volume(context.worker.full_local_size()),
              context.sites.size()),
      races_(layout_, context.sites, context.subgroup_size, context.launch.races),
      regions_(context) {}

void MemoryChecks::begin_group() {
  regions_.begin_group();
  order().begin_group(context_.group, context_.items);
}

bool MemoryChecks::visit(const Event& event, uint64_t time) {
  const engine::LaneValues& base = event.operands[kBase];
  const engine::LaneValues& size = event.operands[kSize];
  bool has_results = false;
  LaneMask without_results = 0;
  for (LaneMask left = event.lanes; left != 0;) {
    const unsigned first = engine::first_lane(left);
    const Block bounds{base[first], size[first]};
    LaneMask lanes = left;
    if (!base.is_uniform || !size.is_uniform) {
      lanes = 0;
      // Each lane has its own copy of a private variable.
      const LaneMask candidates =
          context_.worker.space_of(bounds.base) == Space::Private ? left & -left : left;
      for_lanes(candidates, [&](unsigned lane) {
        lanes |= LaneMask{base[lane] == bounds.base && size[lane] == bounds.size} << lane;
      });
    }
    left &= ~lanes;
    const bool gave = bounds.size != 0 && bounds.size >= event.site.size &&
                      visit_region(event, lanes, regions_.find(event.number, bounds), time);
    has_results |= gave;
    without_results |= gave ? 0 : lanes;
  }
  if (has_results) engine::for_each_lane(without_results, [&](unsigned lane) { event.results[lane] = 0; });
  return has_results;
}

bool MemoryChecks::visit_region(const Event& event, LaneMask lanes, Region& region, uint64_t time) {
  const Site& site = event.site;
  if (site.kind == Site::Variable) {
    region.contents->forget_all();
    region.origins.assign(region.origin_count(), origin(event.number));
    return false;
  }
  const bool reads_undefined =
      site.kind != Site::Write && region.contents &&
      !(region.space == Space::Global ? region.contents->is_defined() : region.contents->settle());
  if (site.kind == Site::Settled) {
    std::fill_n(event.results, context_.subgroup_size, 1);
    return !reads_undefined;
  }
  const bool is_restricted = !region.may_read || !region.may_write || !region.mappings.empty();

  if (site.kind == Site::Read && !reads_undefined && !is_restricted && !site.may_race && !site.synchronizes &&
      site.alignment == 1)
    return false;

  const engine::LaneValues& offset = event.operands[kOffset];
  std::array<uint64_t, isa::kMaxLanes> repeated;
  if (offset.is_uniform) std::fill_n(repeated.begin(), context_.subgroup_size, offset[0]);
  Accesses accesses{event.number,
                    context_.subgroup,
                    region.bounds.base,
                    lanes,
                    offset.is_uniform ? repeated.data() : offset.words,
                    offset.is_uniform};
  if (event.operands.size() > kValue) accesses.values = &event.operands[kValue];

  const uint64_t offset_bits = keep_within(region.bounds.size - site.size, accesses, event.results);
  if (accesses.lanes == 0) return false;
  accesses.is_aligned = ((offset_bits | accesses.base) & (site.size - 1)) == 0;

  if ((offset_bits & (site.alignment - 1)) != 0) report_misaligned(context_, accesses, region);
  if (site.kind == Site::Alignment) return false;
  if (is_restricted && site.kind != Site::Acquire) report_forbidden(context_, accesses, region);
  if ((site.may_race || site.synchronizes || site.kind == Site::Acquire) && region.space != Space::Private)
    check_races(site, accesses, region, time);
  if (site.kind == Site::Acquire) return false;
  return with_type_of_size(site.size, [&]<class T> {
    const bool has_masks =
        reads_undefined && site.follows_contents && read_contents<T>(event, accesses, region);
    if (site.kind != Site::Read) write_contents<T>(event, accesses, region, has_masks);
    return has_masks;
  });
}

void MemoryChecks::check_races(const Site& site, const Accesses& accesses, const Region& region,
                               uint64_t time) {
  const Memory memory = region.space == Space::Local ? kLocal : kGlobal;
  const auto record = [&](const Accesses& some) {
    for (const Race& race : races_.access(some, memory, time))
      report_race(context_, layout_, order(), race, region);
  };
  if (!site.synchronizes && site.kind != Site::Acquire) return record(accesses);
  // Lanes take effect in rising order, and each may acquire what the one before has released.
  engine::for_each_lane(accesses.lanes, [&](unsigned lane) {
    const uint32_t item = context_.item(lane).number;
    const uint64_t address = accesses.base + accesses.offsets[lane];
    Accesses one = accesses;
    one.lanes = LaneMask{1} << lane;
    if (site.kind != Site::Write) order().read_atomic(item, address, memory, site.note);
    if (site.kind == Site::Acquire) return;
    if (site.may_race) record(one);
    if (site.kind != Site::Read) order().write_atomic(item, address, memory, site.note);
  });
  if (site.kind != Site::Read && site.kind != Site::Acquire) order().tick();
}

template <class T>
bool MemoryChecks::read_contents(const Event& event, const Accesses& accesses, Region& region) {
  const Contents& contents = *region.contents;
  const uint64_t start = region.start;
  T any = 0;
  for_lanes(accesses.lanes,
            [&](unsigned lane) { any |= contents.mask_at<T>(start + accesses.offsets[lane]); });
  if (any == 0) return false;
  engine::for_each_lane(accesses.lanes, [&](unsigned lane) {
    const uint64_t offset = accesses.offsets[lane];
    const T mask = event.results[lane] = contents.mask_at<T>(start + offset);
    if (mask == 0) return;
    const size_t word = (offset + std::countr_zero(mask) / 8) / Region::kOriginBytes;
    undefined_.note_read(event.number, lane,
                         {word < region.origins.size() ? region.origins[word] : 0, region.bounds, offset});
  });
  return true;
}

template <class T>
void MemoryChecks::write_contents(const Event& event, const Accesses& accesses, Region& region,
                                  bool has_old_masks) {
  Contents* contents = region.contents.get();
  const uint64_t start = region.start;
  const bool keeps_old = has_old_masks && event.site.kind == Site::Update;
  uint64_t any = keeps_old ? 1 : 0;
  const bool has_masks = event.operands.size() > kMask;
  if (has_masks)
    for_lanes(accesses.lanes, [&, masks = event.operands[kMask]](unsigned lane) { any |= masks[lane]; });
  if (any == 0) {
    if (contents != nullptr && !contents->is_defined())
      for_lanes(accesses.lanes,
                [&](unsigned lane) { contents->set_mask<T>(start + accesses.offsets[lane], 0); });
    return;
  }
  engine::for_each_lane(accesses.lanes, [&](unsigned lane) {
    const uint64_t offset = accesses.offsets[lane];
    T mask = has_masks ? event.operands[kMask][lane] : 0;
    const uint32_t from = mask != 0 ? event.operands[kOrigin][lane] : origin(event.number);
    if (event.site.kind == Site::Update && (mask != 0 || (keeps_old && event.results[lane] != 0)))
      mask = ~T{0};
    if (mask != 0 && region.space == Space::Global &&
        ((from & kMerelyCopied) == 0 || undefined_.is_from_shuffle(from, lane))) {
      undefined_.report(event.site, Site::Effect::Output, from, lane);
      mask = 0;  // Once is enough.
    }
    if (contents == nullptr) return;
    if (mask != 0) contents->expect_undefined(start + offset);
    if (!contents->is_defined()) contents->set_mask<T>(start + offset, mask);
    if (mask == 0 || region.space == Space::Global) return;
    region.origins.resize(region.origin_count());
    std::fill(&region.origins[offset / Region::kOriginBytes],
              &region.origins[(offset + sizeof(T) - 1) / Region::kOriginBytes] + 1,
              undefined_.first_origin(from, lane));
  });
}

}  // namespace lockstep::check
