#include "emulator/check/access_reports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace lockstep::check {
namespace {

using isa::Scope;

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

/// What an access at `site` races with, as in "a write by another subgroup".
std::string describe_rival(const Site& site, const Site& rival, Scope distance, bool writes_same_value) {
  // A copy belongs to its whole work-group.
  if ((site.is_async || rival.is_async) && distance != Scope::Device) return "a " + action(rival);
  return fmt::format("{} {}{} by {}{}", rival.is_atomic ? "an" : "a", action(rival),
                     writes_same_value ? " of the same value" : "", describe_other(distance),
                     site.is_atomic && rival.is_atomic ? ", as their scope does not hold both" : "");
}

}  // namespace

void report_misaligned(Context& context, const Accesses& accesses, const Region& region) {
  const Site& site = context.sites[accesses.site];
  engine::for_each_lane(accesses.lanes, [&](unsigned lane) {
    if (accesses.offsets[lane] % site.alignment == 0) return;
    context.report("bounds", {site.location, FaultKey::Misaligned}, lane, [&](Finding& finding) {
      return fmt::format("misaligned {} at {}, where a multiple of {} is needed", action(site),
                         Reporter::name(region.locate(context.worker, lane, accesses.offsets[lane]), finding),
                         site.alignment);
    });
  });
}

void report_forbidden(Context& context, const Accesses& accesses, const Region& region) {
  const Site& site = context.sites[accesses.site];
  const bool writes = site.kind != Site::Read;
  const char* forbidden = writes && !region.may_write                    ? "read-only"
                          : site.kind != Site::Write && !region.may_read ? "write-only"
                                                                         : nullptr;
  if (forbidden == nullptr && region.mappings.empty()) return;
  engine::for_each_lane(accesses.lanes, [&](unsigned lane) {
    const auto report = [&](const char* kind, FaultKey::Sort sort, const char* state) {
      context.report(kind, {site.location, sort}, lane, [&](Finding& finding) {
        return fmt::format(
            "{} at {}, which is {}", action(site),
            Reporter::name(region.locate(context.worker, lane, accesses.offsets[lane]), finding), state);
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

void report_race(Context& context, const RecordLayout& layout, const Order& order, const Race& race,
                 const Region& region) {
  if (race.writes_same_value && !context.wants(Check::SameValue)) return;
  const auto item_of = [&](Record record) { return WorkItem{layout.group(record), layout.item(record)}; };
  // Which came first is chance, so the report stands at the one that is further on in the kernel.
  Record own = race.now;
  Record other = race.earlier;
  if (std::pair(layout.site(own), item_of(other)) < std::pair(layout.site(other), item_of(own)))
    std::swap(own, other);
  const Site& site = context.sites[layout.site(own)];
  const Site& rival = context.sites[layout.site(other)];
  Reporter& reporter = context.reporter;
  const auto describe = [&](Finding& finding) {
    finding.accesses = {site.location, rival.location};
    reporter.add_note(
        finding, rival.location,
        fmt::format("the other access is this {}, in {}", action(rival), reporter.name(item_of(other))));
    const engine::Place place = region.locate(context.worker, 0, race.address - region.bounds.base);
    return fmt::format("{} at {} races with {}", action(site), Reporter::name(place, finding),
                       describe_rival(site, rival, order.distance(own, other), race.writes_same_value));
  };
  reporter.running = item_of(race.now);
  reporter.report("race", {site.location, FaultKey::Race, rival.location.line}, item_of(own), describe);
}

}  // namespace lockstep::check
