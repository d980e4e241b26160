#include "emulator/debug/stops/watchpoints.hpp"

#include <algorithm>
#include <utility>

#include "emulator/debug/error.hpp"

namespace lockstep::debug {
namespace {

using Kind = Breakpoint::Kind;

constexpr size_t kLargestCompared = 4096;
constexpr uint64_t kLongestShown = 16;

/// Of a long array, only the first element that has changed is shown, after its index.
void describe_change(Value before, Value after, const Memory& memory, Stopped::Watched& seen) {
  std::string index;
  while (after.kind() == TypeKind::Array && after.plain_type().count > kLongestShown) {
    const auto offset = std::ranges::mismatch(before.bytes, after.bytes).in1 - before.bytes.begin();
    const auto element = static_cast<int64_t>(offset / after.plain_type().stride);
    index += fmt::format("[{}]", element);
    before = element_of(before, element);
    after = element_of(after, element);
  }
  const std::string start = index.empty() ? "" : index + " ";
  seen.old_value = start + format_value(before, memory, 0, Detail::Full);
  seen.value = start + format_value(after, memory, 0, Detail::Full);
}

/// The lanes whose access at this site overlaps an object.
LaneMask lanes_touching(const Visit& visit, const Value& object) {
  LaneMask lanes = 0;
  if (!object.address || (visit.site.kind != Site::Kind::Read && visit.site.kind != Site::Kind::Write))
    return lanes;
  engine::for_each_lane(visit.lanes, [&](unsigned lane) {
    const uint64_t address = visit.operands[lane];
    if (address < *object.address + object.plain_type().size && *object.address < address + visit.site.bytes)
      lanes |= lane_bit(lane);
  });
  return lanes;
}

}  // namespace

Watchpoints::Watch Watchpoints::create(const Breakpoint& breakpoint, const Symbols& symbols,
                                       const Cursor& focus) {
  const Viewpoint viewpoint = focus.viewpoint(symbols);
  Expression expression = parse_at(symbols, breakpoint.target, focus.position());
  Value object = evaluate(expression, viewpoint, conveniences_);
  if (object.kind() == TypeKind::Array && object.plain_type().count == 0)
    object.type = &array_of(*object.plain_type().element, length_of(object, viewpoint));
  bytes_of(object, viewpoint);  // It must be readable.
  if (!object.address && variables_in(expression).empty()) fail("That is a constant, which cannot change.");
  const isa::Space space =
      object.address ? focus.group->runner->find(*object.address).space : isa::Space::Private;
  if (space == isa::Space::Private && breakpoint.kind != Kind::Write)
    fail("Reads can be watched only in global and local memory. \"watch\" catches any change.");
  return {.kind = breakpoint.kind,
          .life = space == isa::Space::Private ? Watch::Life::Frame
                  : space == isa::Space::Local ? Watch::Life::Group
                                               : Watch::Life::Allocation,
          .expression = std::move(expression),
          .object = std::move(object),
          .owner = focus.subgroup_id(),
          .lane = focus.lane,
          .depth = focus.subgroup->depth(focus.lane) - focus.level,
          .symbols = &symbols,
          .position = focus.position()};
}

void Watchpoints::set(const Breakpoint& breakpoint, const Symbols& symbols,
                      const std::optional<Cursor>& focus) {
  const auto found = watches_.find(breakpoint.id);
  if (found == watches_.end() && !focus)
    fail("No kernel is stopped, so there is nothing to watch. Use \"start\" first.");
  Watch watch = found != watches_.end() ? found->second : create(breakpoint, symbols, *focus);
  watch.is_enabled = breakpoint.is_enabled;
  watch.trigger.emplace(breakpoint, *watch.symbols, watch.position);
  if (const auto& condition = watch.trigger->condition(); condition && watch.position != nullptr)
    check_names(*watch.symbols, *condition, *watch.position);
  watches_.insert_or_assign(breakpoint.id, std::move(watch));
}

void Watchpoints::keep_only(const std::vector<Breakpoint>& breakpoints) {
  std::erase_if(watches_, [&](const auto& entry) {
    return std::ranges::count(breakpoints, entry.first, &Breakpoint::id) == 0;
  });
}

Value Watchpoints::update(Watch& watch, Dispatch& dispatch, Cursor anyone) {
  if (watch.life != Watch::Life::Allocation) {
    Group* group = dispatch.find_group(watch.owner.group);
    anyone = {group, &group->subgroups[watch.owner.index], watch.lane};
    if (watch.life == Watch::Life::Frame && anyone.subgroup->depth(watch.lane) < watch.depth)
      fail("The frame has ended.");
  }
  const Viewpoint viewpoint(dispatch.symbols, *anyone.group, *anyone.subgroup, anyone.lane, watch.position);
  const Value now =
      watch.object.address ? watch.object : evaluate(watch.expression, viewpoint, conveniences_);
  return std::exchange(watch.last, {.type = now.type, .bytes = bytes_of(now, viewpoint)});
}

void Watchpoints::refresh(Dispatch& dispatch, const Cursor& anyone) {
  for (auto entry = watches_.begin(); entry != watches_.end();) {
    try {
      update(entry->second, dispatch, anyone);
      ++entry;
    } catch (const InputError&) {
      news_.ended.push_back(entry->first);
      entry = watches_.erase(entry);
    }
  }
}

std::optional<Stop> Watchpoints::check(const Visit& visit, Dispatch& dispatch) {
  std::optional<Stop> first_hit;
  std::optional<Stop> ending;
  for (auto entry = watches_.begin(); entry != watches_.end();) {
    auto& [id, watch] = *entry;
    try {
      if (std::optional<Stop> hit = check(watch, visit, dispatch)) add_hit(std::move(*hit), first_hit);
      ++entry;
    } catch (const InputError&) {
      news_.ended.push_back(id);
      if (watch.is_enabled && watch.life == Watch::Life::Frame &&
          watch.owner.is(visit.group, visit.subgroup) && visit.subgroup.depth(watch.lane) != 0)
        ending = Stop{{Stopped::Reason::WatchEnded}, &visit.group, &visit.subgroup, lane_bit(watch.lane)};
      entry = watches_.erase(entry);
    }
  }
  return first_hit ? first_hit : ending;
}

std::optional<Stop> Watchpoints::check(Watch& watch, const Visit& visit, Dispatch& dispatch) {
  const LaneMask touching = lanes_touching(visit, watch.object);
  // A small object is compared at every site, which also catches what libraries write through generic
  // pointers.
  if (touching == 0 && watch.life != Watch::Life::Frame && watch.last.bytes.size() > kLargestCompared)
    return std::nullopt;
  const Cursor visitor{&visit.group, &visit.subgroup, engine::first_lane(visit.lanes)};
  const Value before = update(watch, dispatch, visitor);
  const bool has_changed = before.bytes != watch.last.bytes;
  const bool is_read = touching != 0 && visit.site.kind == Site::Kind::Read;
  const bool is_hit =
      watch.kind == Kind::Read ? is_read : has_changed || (watch.kind == Kind::Access && touching != 0);
  if (!is_hit || !watch.is_enabled) return std::nullopt;

  Stop stop{
      {Stopped::Reason::Watchpoint}, &visit.group, &visit.subgroup, touching != 0 ? touching : visit.lanes};
  if (watch.life == Watch::Life::Frame && watch.owner.is(visit.group, visit.subgroup))
    stop.lanes = lane_bit(watch.lane);
  if (!watch.trigger->fires(stop, dispatch.symbols, conveniences_, news_)) return std::nullopt;
  // Lanes write in rising order, so the value is the last one's.
  if (has_changed && touching != 0) stop.lanes = lane_bit(engine::last_lane(stop.lanes));
  const Viewpoint viewpoint = visitor.viewpoint(dispatch.symbols);
  Stopped::Watched& seen = stop.event.watched.emplace_back(Stopped::Watched{stop.event.ids[0]});
  if (has_changed) {
    describe_change(before, watch.last, viewpoint, seen);
  } else {
    seen.value = format_value(watch.last, viewpoint, 0, Detail::Full);
  }
  return stop;
}

void Watchpoints::end_group(const Group& group) {
  std::erase_if(watches_, [&](const auto& entry) {
    const bool ends = entry.second.life != Watch::Life::Allocation && entry.second.owner.group == group.id;
    if (ends) news_.ended.push_back(entry.first);
    return ends;
  });
}

}  // namespace lockstep::debug
