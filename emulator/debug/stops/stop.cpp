#include "emulator/debug/stops/stop.hpp"

#include <algorithm>

#include "emulator/debug/expression/operators.hpp"
#include "isa/error.hpp"

namespace lockstep::debug {

void add_hit(Stop hit, std::optional<Stop>& first) {
  if (!first) {
    first = std::move(hit);
    return;
  }
  Stopped& event = first->event;
  std::ranges::copy(hit.event.ids, std::back_inserter(event.ids));
  std::ranges::move(hit.event.watched, std::back_inserter(event.watched));
  if (event.message.empty()) event.message = std::move(hit.event.message);
  if ((first->lanes & hit.lanes) != 0) first->lanes &= hit.lanes;
}

Trigger::Trigger(const Breakpoint& breakpoint, const Symbols& symbols, const SourcePosition* position)
    : id_(breakpoint.id), ignore_(breakpoint.ignore) {
  if (!breakpoint.condition.empty()) condition_ = parse_at(symbols, breakpoint.condition, position);
}

bool Trigger::fires(Stop& stop, const Symbols& symbols, Conveniences& conveniences, News& news) {
  LaneMask chosen = condition_ ? 0 : stop.lanes;
  std::string problem;
  engine::for_each_lane(stop.lanes & ~chosen, [&](unsigned lane) {
    if (!problem.empty()) return;
    const Viewpoint viewpoint = Cursor{stop.group, stop.subgroup, lane}.viewpoint(symbols);
    try {
      if (is_true(evaluate(*condition_, viewpoint, conveniences), viewpoint)) chosen |= lane_bit(lane);
    } catch (const InputError& error) {
      // Where the condition holds in another lane, that is the news.
      if (chosen != 0) return;
      problem = error.what();
      chosen = lane_bit(lane);
    }
  });
  if (chosen == 0) return false;

  auto hits = std::ranges::find(news.hits, id_, &News::Hits::id);
  if (hits == news.hits.end()) hits = news.hits.insert(hits, {id_});
  ++hits->count;
  if (ignore_ != 0 && problem.empty()) {
    --ignore_;
    return false;
  }
  stop.lanes = chosen;
  stop.event.ids.push_back(id_);
  stop.event.message = problem;
  return true;
}

}  // namespace lockstep::debug
