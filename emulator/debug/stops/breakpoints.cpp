#include "emulator/debug/stops/breakpoints.hpp"

#include <algorithm>

#include "isa/error.hpp"

namespace lockstep::debug {

void Breakpoints::clear() {
  by_site_.clear();
  triggers_.clear();
}

SetBreakpoints::Result Breakpoints::add(const Breakpoint& breakpoint,
                                        std::span<const Symbols* const> programs) {
  SetBreakpoints::Result result;
  Trigger* trigger = nullptr;
  for (const Symbols* symbols : programs) {
    const Symbols::Found found = symbols->find(breakpoint.target);
    if (result.absence.empty()) result.absence = found.absence;
    // A site where the condition makes no sense is left out. That is an error only if none is left.
    for (const Site* site : found.sites) {
      try {
        if (trigger == nullptr) trigger = &triggers_.emplace_back(breakpoint, *symbols, site->position);
        if (trigger->condition()) check_names(*symbols, *trigger->condition(), *site->position);
      } catch (const InputError& error) {
        result.error = error.what();
        continue;
      }
      if (breakpoint.is_enabled) by_site_[site].push_back(trigger);
      const Place place = symbols->place(site->position);
      if (std::ranges::count(result.places, place) == 0) result.places.push_back(place);
    }
  }
  if (!result.places.empty()) result.error.clear();
  if (!result.places.empty() || !result.error.empty()) result.absence.clear();
  return result;
}

std::optional<Stop> Breakpoints::check(const Visit& visit, const Symbols& symbols, Conveniences& conveniences,
                                       News& news) {
  const auto found = by_site_.find(&visit.site);
  if (found == by_site_.end()) return std::nullopt;
  std::optional<Stop> first;
  for (Trigger* trigger : found->second) {
    Stop stop{{Stopped::Reason::Breakpoint}, &visit.group, &visit.subgroup, visit.lanes};
    if (trigger->fires(stop, symbols, conveniences, news)) add_hit(std::move(stop), first);
  }
  return first;
}

}  // namespace lockstep::debug
