#include "emulator/check/host_memory.hpp"

#include <algorithm>
#include <map>

#include "emulator/check/contents.hpp"

namespace lockstep::check {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<uint64_t, std::shared_ptr<Contents>> blocks;
  std::vector<Mapping> mappings;

  /// The entry of the block that holds an address, or null.
  decltype(blocks)::value_type* find(uint64_t address) {
    const auto above = blocks.upper_bound(address);
    if (above == blocks.begin()) return nullptr;
    auto& entry = *std::prev(above);
    return address - entry.first < entry.second->size() ? &entry : nullptr;
  }
};

std::atomic<bool> has_tracked = false;

/// Never destroyed, since commands may still be running while the process exits.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

uint64_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

}  // namespace

void track_contents(const void* block, size_t size, bool is_defined) {
  auto contents = std::make_shared<Contents>(size, is_defined);
  const std::lock_guard lock(registry().mutex);
  registry().blocks[address_of(block)] = std::move(contents);
  has_tracked = true;
}

void note_released(const void* block, size_t size) {
  if (!has_tracked) return;
  const std::lock_guard lock(registry().mutex);
  registry().blocks.erase(address_of(block));
  std::erase_if(registry().mappings,
                [&](const Mapping& mapping) { return mapping.address - address_of(block) < size; });
}

void note_written(const void* target, size_t size) { note_copied(target, nullptr, size); }

void note_copied(const void* target, const void* source, size_t size) {
  if (!has_tracked) return;
  const std::lock_guard lock(registry().mutex);
  auto* to = registry().find(address_of(target));
  if (to == nullptr) return;
  auto& [base, contents] = *to;
  const uint64_t offset = address_of(target) - base;
  size = std::min(size, contents->size() - offset);
  const auto* from = registry().find(address_of(source));
  if (from != nullptr && !from->second->settle()) {
    const uint64_t source_offset = address_of(source) - from->first;
    contents->copy(offset, *from->second, source_offset,
                   std::min(size, from->second->size() - source_offset));
  } else if (size == contents->size()) {
    contents = std::make_shared<Contents>(size, true);
  } else {
    contents->define(offset, size);
  }
}

Tracked find_tracked(uint64_t address) {
  if (!has_tracked) return {};
  const std::lock_guard lock(registry().mutex);
  const auto* found = registry().find(address);
  return found == nullptr ? Tracked{} : Tracked{found->first, found->second};
}

void note_mapped(const Mapping& mapping) {
  const std::lock_guard lock(registry().mutex);
  registry().mappings.push_back(mapping);
  has_tracked = true;
}

void note_unmapped(const void* address) {
  if (!has_tracked) return;
  const std::lock_guard lock(registry().mutex);
  std::vector<Mapping>& mappings = registry().mappings;
  const auto found =
      std::ranges::find(mappings.rbegin(), mappings.rend(), address_of(address), &Mapping::address);
  if (found != mappings.rend()) mappings.erase(std::next(found).base());
}

std::vector<Mapping> current_mappings() {
  const std::lock_guard lock(registry().mutex);
  return registry().mappings;
}

}  // namespace lockstep::check
