#include "lockstep/testing/subgroup.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <ostream>
#include <random>

#include "emulator/device/profiles.hpp"

namespace lockstep::testing {
namespace {

Device make_device(std::optional<unsigned> size, const std::string& profile) {
  Config config = config_from_environment();
  config.subgroup_size = size;
  config.profile = profile;
  return Device(config);
}

}  // namespace

LaneMask random_mask(uint64_t seed) {
  std::mt19937_64 random(seed);
  const LaneMask low = random();
  return LaneMask(random()) << 64 | low;
}

Subgroup::Subgroup(unsigned size, const std::string& profile) : device_(make_device(size, profile)) {}

Device Subgroup::device() const { return is_packed_ ? device_ : device_.with_exact_subgroups(); }

Subgroup Subgroup::configured(const std::function<void(Config&)>& change) const {
  Config config = device_.config();
  change(config);
  Subgroup changed = *this;
  changed.device_ = Device(config);
  return changed;
}

Subgroup Subgroup::glsl() const {
  Subgroup changed = *this;
  changed.is_glsl_ = true;
  return changed;
}

Subgroup Subgroup::engine(Engine chosen) const {
  return configured([&](Config& config) { config.engine = chosen; });
}

Subgroup Subgroup::check(Check kinds) const {
  return configured([&](Config& config) { config.check = kinds; });
}

Subgroup Subgroup::seed(uint64_t number) const {
  return configured([&](Config& config) { config.seed = number; });
}

Subgroup Subgroup::lanes(unsigned count) const {
  if (count == 0 || count > device_.max_tile_size())
    throw Error(fmt::format("a snippet runs on 1 to {} lanes, not {}", device_.max_tile_size(), count));
  Subgroup changed = *this;
  changed.lanes_ = count;
  return changed;
}

Subgroup Subgroup::packed() const {
  Subgroup changed = *this;
  changed.is_packed_ = true;
  return changed;
}

Subgroup Subgroup::active(const LaneMask& mask) const {
  return active([mask](unsigned lane) { return mask[lane % mask.size()]; });
}

Subgroup Subgroup::active(std::function<bool(unsigned)> is_active) const {
  Subgroup changed = *this;
  changed.is_active_ = std::move(is_active);
  return changed;
}

Subgroup Subgroup::input(const std::string& name, PerLane values) const {
  Subgroup changed = *this;
  std::erase_if(changed.inputs_, [&](const auto& earlier) { return earlier.first == name; });
  changed.inputs_.emplace_back(name, std::move(values));
  return changed;
}

Subgroup Subgroup::with_memory(Memory memory) const {
  Subgroup changed = *this;
  std::erase_if(changed.memories_, [&](const Memory& earlier) { return earlier.name == memory.name; });
  changed.memories_.push_back(std::move(memory));
  return changed;
}

Subgroup Subgroup::preamble(const std::string& source) const {
  Subgroup changed = *this;
  changed.preamble_ += source + '\n';
  return changed;
}

Subgroup Subgroup::options(const std::string& text) const {
  Subgroup changed = *this;
  changed.options_ += text + ' ';
  return changed;
}

std::string Subgroup::name() const {
  if (profile().empty()) return fmt::format("size {}", size());
  return fmt::format("{} at size {}", std::filesystem::path(profile()).stem().string(), size());
}

std::ostream& operator<<(std::ostream& stream, const Subgroup& subgroup) { return stream << subgroup.name(); }

std::vector<Subgroup> subgroups_of(const std::string& profile) {
  const Device device = make_device(std::nullopt, profile);
  std::vector<Subgroup> subgroups;
  for (const unsigned size : device.subgroup_sizes()) subgroups.emplace_back(size, profile);
  return subgroups;
}

std::vector<Subgroup> subgroups_of_profiles(const std::vector<std::string>& profiles) {
  if (profiles.empty()) throw Error("the list of profiles is empty");
  std::vector<Subgroup> subgroups;
  for (const std::string& profile : profiles) {
    for (Subgroup& subgroup : subgroups_of(profile)) subgroups.push_back(std::move(subgroup));
  }
  return subgroups;
}

std::vector<std::string> built_in_profiles() {
  const std::vector<std::string_view> names = device::built_in_profiles();
  return {names.begin(), names.end()};
}

std::vector<Subgroup> detail::subgroups_of_this_test() {
  std::vector<Subgroup> subgroups = subgroups_of();
  const char* size = std::getenv("LOCKSTEP_TEST_SIZE");
  if (size == nullptr || *size == '\0') return subgroups;
  for (const Subgroup& subgroup : subgroups) {
    if (std::to_string(subgroup.size()) == size) return {subgroup};
  }
  throw Error(fmt::format("LOCKSTEP_TEST_SIZE: '{}' is not a subgroup size", size));
}

}  // namespace lockstep::testing
