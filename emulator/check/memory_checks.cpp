#include "emulator/check/memory_checks.hpp"

#include <fmt/core.h>

#include <utility>

namespace lockstep::check {
namespace {

using engine::LaneMask;
using isa::Scope;
using isa::Space;

// The operands of an access.
enum Operand : size_t { kBase, kSize, kOffset, kValue, kMask, kOrigin };

constexpr uint64_t kOriginBytes = 4;

uint64_t volume(const engine::Id3& size) { return size[0] * size[1] * size[2]; }

std::string action(const Site& site) {
  if (site.is_async)
    return site.kind == Site::Read ? "read by an asynchronous copy" : "write by an asynchronous copy";
  if (site.kind == Site::Alignment) return "access";
  const char* plain = site.kind == Site::Read ? "read" : site.kind == Site::Write ? "write" : "update";
  return site.is_atomic ? fmt::format("atomic {}", plain) : plain;
}

const char* describe_other(Scope distance) {
  return distance == Scope::Device      ? "another work-group"
         : distance == Scope::WorkGroup ? "another subgroup"
                                        : "another lane of its subgroup";
}

}  // namespace

MemoryChecks::MemoryChecks(Context& context, UndefinedUses& undefined)
    : context_(context),
      undefined_(undefined),
      layout_(volume(context.worker.group_count()), volume(context.worker.full_local_size()),
              context.sites.size()),
      races_(layout_, context.sites, context.subgroup_size, context.launch.races),
      last_regions_(context.sites.size()) {}

void MemoryChecks::begin_group() {
  ++generation_;
  order().begin_group(context_.group, context_.items);
}

MemoryChecks::Region MemoryChecks::make_region(Block bounds) const {
  Region region{bounds, context_.worker.space_of(bounds.base)};
  if (region.space != Space::Global) {
    if (context_.wants(Check::Uninit | Check::Subgroup))
      region.contents = std::make_shared<Contents>(bounds.size, true);
    return region;
  }
  LaunchState& launch = context_.launch;
  if (context_.wants(Check::Uninit)) {
    Tracked tracked = launch.contents_of(bounds);
    region.contents = std::move(tracked.contents);
    region.start = bounds.base - tracked.base;
  }
  if (context_.wants(Check::Bounds)) {
    // The same memory may be passed as two buffers, each with a purpose of its own.
    const auto allows = [&](bool Argument::* permission) {
      const auto says = [&](bool answer) {
        return std::ranges::any_of(launch.setup.arguments, [&](const Argument& each) {
          return each.bounds == bounds && each.*permission == answer;
        });
      };
      return says(true) || !says(false);
    };
    region.may_read = allows(&Argument::may_read);
    region.may_write = allows(&Argument::may_write) && locate(region, 0, 0).space != Space::Constant;
  }
  std::ranges::copy_if(launch.mappings, std::back_inserter(region.mappings), [&](const Mapping& mapping) {
    return bounds.overlaps({mapping.address, mapping.size});
  });
  return region;
}

MemoryChecks::Region& MemoryChecks::find_region(uint32_t site, Block bounds) {
  Region*& region = last_regions_[site];
  if (region == nullptr || region->bounds != bounds) [[unlikely]] {
    const auto found = regions_.find(bounds);
    region = &(found != regions_.end() ? found : regions_.emplace(bounds, make_region(bounds)).first)->second;
  }
  if (region->space == Space::Local && std::exchange(region->generation, generation_) != generation_ &&
      context_.wants(Check::Uninit)) {
    region->contents->forget_all();
    region->origins.clear();
  }
  return *region;
}

engine::Place MemoryChecks::locate(const Region& region, unsigned lane, uint64_t offset) const {
  return context_.worker.locate(lane, region.bounds.base, region.bounds.size, offset);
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
                      visit_region(event, lanes, find_region(event.number, bounds), time);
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
    region.origins.assign(region.bounds.size / kOriginBytes + 1, origin(event.number));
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

  // The engine reports the lanes that are out of bounds.
  const uint64_t last = region.bounds.size - site.size;
  uint64_t low_bits = 0;
  uint64_t signs = 0;
  for_lanes(lanes, [&](unsigned lane) {
    low_bits |= accesses.offsets[lane];
    signs |= last - accesses.offsets[lane];
  });
  if (static_cast<int64_t>(signs | low_bits) < 0) [[unlikely]] {
    engine::for_each_lane(lanes, [&](unsigned lane) {
      if (accesses.offsets[lane] <= last) return;
      accesses.lanes &= ~(LaneMask{1} << lane);
      event.results[lane] = 0;
    });
    if (accesses.lanes == 0) return false;
  }
  accesses.is_aligned = ((low_bits | accesses.base) & (site.size - 1)) == 0;

  if ((low_bits & (site.alignment - 1)) != 0) check_alignment(site, accesses, region);
  if (site.kind == Site::Alignment) return false;
  if (is_restricted && site.kind != Site::Acquire) check_permissions(site, accesses, region);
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

void MemoryChecks::check_alignment(const Site& site, const Accesses& accesses, const Region& region) {
  engine::for_each_lane(accesses.lanes, [&](unsigned lane) {
    if (accesses.offsets[lane] % site.alignment == 0) return;
    context_.report("bounds", {site.location, FaultKey::Misaligned}, lane, [&](Finding& finding) {
      return fmt::format("misaligned {} at {}, where a multiple of {} is needed", action(site),
                         Reporter::name(locate(region, lane, accesses.offsets[lane]), finding),
                         site.alignment);
    });
  });
}

void MemoryChecks::check_permissions(const Site& site, const Accesses& accesses, const Region& region) {
  const bool writes = site.kind != Site::Read;
  const char* forbidden = writes && !region.may_write                    ? "read-only"
                          : site.kind != Site::Write && !region.may_read ? "write-only"
                                                                         : nullptr;
  engine::for_each_lane(accesses.lanes, [&](unsigned lane) {
    const auto report = [&](const char* kind, FaultKey::Sort sort, const char* state) {
      context_.report(kind, {site.location, sort}, lane, [&](Finding& finding) {
        return fmt::format("{} at {}, which is {}", action(site),
                           Reporter::name(locate(region, lane, accesses.offsets[lane]), finding), state);
      });
    };
    if (forbidden != nullptr) report("bounds", FaultKey::Forbidden, forbidden);
    for (const Mapping& mapping : region.mappings) {
      const Block touched{accesses.base + accesses.offsets[lane], site.size};
      if ((writes || mapping.is_for_writing) && touched.overlaps({mapping.address, mapping.size}))
        return report("api", FaultKey::Mapped,
                      mapping.is_for_writing ? "mapped for writing" : "mapped for reading");
    }
  });
}

void MemoryChecks::check_races(const Site& site, const Accesses& accesses, const Region& region,
                               uint64_t time) {
  const Memory memory = region.space == Space::Local ? kLocal : kGlobal;
  const auto record = [&](const Accesses& some) {
    for (const Race& race : races_.access(some, memory, time)) report_race(race, region);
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

void MemoryChecks::report_race(const Race& race, const Region& region) {
  if (race.writes_same_value && !context_.wants(Check::SameValue)) return;
  const auto site_of = [&](Record record) -> const Site& { return context_.sites[layout_.site(record)]; };
  const auto item_of = [&](Record record) { return WorkItem{layout_.group(record), layout_.item(record)}; };
  // Which came first is chance, so the report stands at the one that is further on in the kernel.
  const auto [other, own] = std::minmax({race.earlier, race.now}, [&](Record a, Record b) {
    return std::pair(layout_.site(a), item_of(b)) < std::pair(layout_.site(b), item_of(a));
  });
  const Site& site = site_of(own);
  const Site& other_site = site_of(other);
  Reporter& reporter = context_.reporter;
  reporter.running = item_of(race.now);
  reporter.report("race", {site.location, FaultKey::Race, other_site.location.line}, item_of(own),
                  [&, own = own, other = other](Finding& finding) {
                    finding.accesses = {site.location, other_site.location};
                    reporter.add_note(finding, other_site.location,
                                      fmt::format("the other access is this {}, in {}", action(other_site),
                                                  reporter.name(item_of(other))));
                    const std::string place =
                        Reporter::name(locate(region, 0, race.address - region.bounds.base), finding);
                    const Scope distance = order().distance(own, other);
                    const std::string start = fmt::format("{} at {} races with", action(site), place);
                    if ((site.is_async || other_site.is_async) && distance != Scope::Device)
                      return fmt::format("{} a {}", start, action(other_site));
                    return fmt::format(
                        "{} {} {}{} by {}{}", start, other_site.is_atomic ? "an" : "a", action(other_site),
                        race.writes_same_value ? " of the same value" : "", describe_other(distance),
                        site.is_atomic && other_site.is_atomic ? ", as their scope does not hold both" : "");
                  });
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
    const size_t word = (offset + std::countr_zero(mask) / 8) / kOriginBytes;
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
    region.origins.resize(region.bounds.size / kOriginBytes + 1);
    std::fill(&region.origins[offset / kOriginBytes],
              &region.origins[(offset + sizeof(T) - 1) / kOriginBytes] + 1,
              undefined_.first_origin(from, lane));
  });
}

}  // namespace lockstep::check
