#include "emulator/check/undefined_uses.hpp"

#include <fmt/core.h>

namespace lockstep::check {
namespace {

const char* describe(Site::Effect effect) {
  constexpr std::array kTexts = {"decides a branch", "decides an address", "is written to global memory",
                                 "is printed"};
  return kTexts[static_cast<size_t>(effect)];
}

std::string describe(const isa::Declaration& variable) {
  // Clang's name for where a function keeps its result.
  if (variable.name == "retval") return "a function that returned no value";
  return variable.name.empty() ? "a private variable" : fmt::format("variable '{}'", variable.name);
}

}  // namespace

void UndefinedUses::note_read(uint32_t site, unsigned lane, const Source& source) {
  Reads& reads = reads_[site];
  reads.by_item.resize(std::max<size_t>(reads.by_item.size(), context_.items));
  reads.latest = reads.by_item[context_.item(lane).number] = source;
}

const UndefinedUses::Source* UndefinedUses::source_of(uint32_t origin, unsigned lane) const {
  const auto found = reads_.find(site_of(origin));
  if (found == reads_.end()) return nullptr;
  const auto& [by_item, latest] = found->second;
  const uint32_t item = context_.item(lane).number;
  return item < by_item.size() && by_item[item].bounds.size != 0 ? &by_item[item] : &latest;
}

uint32_t UndefinedUses::first_origin(uint32_t origin, unsigned lane) const {
  const Source* source = source_of(origin, lane);
  return source != nullptr && source->origin != 0 ? source->origin : origin & ~kMerelyCopied;
}

bool UndefinedUses::is_from_shuffle(uint32_t origin, unsigned lane) const {
  return context_.sites[site_of(first_origin(origin, lane))].kind == Site::Shuffle;
}

void UndefinedUses::report(const Site& use, Site::Effect effect, uint32_t origin, unsigned lane) {
  const bool is_shuffled = is_from_shuffle(origin, lane);
  const uint32_t first = first_origin(origin, lane);
  const isa::Location at = is_shuffled ? context_.sites[site_of(first)].location : use.location;
  const FaultKey key{at, is_shuffled ? FaultKey::MissingLane : FaultKey::UndefinedUse};
  context_.report(is_shuffled ? "subgroup" : "uninit", key, lane, [&](Finding& finding) {
    if (effect == Site::Effect::Address) finding.accesses = {use.location};
    if (!is_shuffled) {
      add_origin(finding, origin, lane);
      return fmt::format("an uninitialised value {}", describe(effect));
    }
    context_.reporter.add_note(finding, use.location, fmt::format("the result {} here", describe(effect)));
    const uint32_t asked = first & kOriginLaneMask;
    const uint32_t present = std::min(context_.subgroup_size, context_.items - context_.item(0).number);
    if (asked < present)
      return fmt::format("a value is taken from lane {}, which is inactive, and is used", asked);
    return fmt::format("a value is taken from {}, in a subgroup of {}, and is used",
                       asked == kOriginLaneMask ? "a lane out of range" : fmt::format("lane {}", asked),
                       present);
  });
}

void UndefinedUses::add_origin(Finding& finding, uint32_t origin, unsigned lane) const {
  const uint32_t first = first_origin(origin, lane);
  const Site& site = context_.sites[site_of(first)];
  if (site.kind == Site::Variable) {
    const std::string variable = describe(context_.launch.kernel->module.variables[site.note.number]);
    return context_.reporter.add_note(finding, site.location, "the value comes from " + variable);
  }
  const Source* source = source_of(first, lane);
  if (source == nullptr) return;
  const engine::Place place =
      context_.worker.locate(lane, source->bounds.base, source->bounds.size, source->offset);
  context_.reporter.add_note(finding, site.location,
                             fmt::format("the value was read here, from {}, which had not been given one",
                                         Reporter::name(place, finding)));
  finding.symptom_of = site.location;
}

}  // namespace lockstep::check
