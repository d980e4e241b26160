#include "emulator/check/regions.hpp"

#include <algorithm>

namespace lockstep::check {

using isa::Space;

Tracked LaunchState::contents_of(Block bounds) {
  const Block whole = setup.find_allocation(bounds);
  if (whole.size == 0) return {};
  if (Tracked tracked = find_tracked(bounds.base); tracked.contents) {
    return bounds.base + bounds.size <= tracked.base + tracked.contents->size() ? tracked : Tracked{};
  }
  const std::lock_guard lock(mutex);
  std::shared_ptr<Contents>& contents = untracked[whole];
  if (!contents) contents = std::make_shared<Contents>(whole.size, true);
  return {whole.base, contents};
}

Region& Regions::find_or_make(Block bounds) {
  const auto found = regions_.find(bounds);
  return (found != regions_.end() ? found : regions_.emplace(bounds, make(bounds)).first)->second;
}

Region Regions::make(Block bounds) const {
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
    region.may_write =
        allows(&Argument::may_write) && region.locate(context_.worker, 0, 0).space != Space::Constant;
  }
  std::ranges::copy_if(launch.mappings, std::back_inserter(region.mappings), [&](const Mapping& mapping) {
    return bounds.overlaps({mapping.address, mapping.size});
  });
  return region;
}

}  // namespace lockstep::check
