#include "emulator/device/system_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <deque>
#include <map>
#include <mutex>
#include <new>
#include <shared_mutex>

#include "emulator/device/allocations.hpp"

namespace lockstep::device {
namespace {

constexpr size_t kMostBlocks = 256;
constexpr uint64_t kMostBytes = uint64_t{32} << 20;

class Quarantine {
 public:
  /// Never destroyed, since a host may free memory while it exits.
  static Quarantine& instance() {
    static auto* const quarantine = new Quarantine;
    return *quarantine;
  }

  void add(Allocation block, std::shared_ptr<void> storage) {
    if (block.size > kMostBytes) return;  // Its pages are unmapped, which shows too.
    const std::lock_guard lock(mutex_);
    // If the second of these throws, the first leaves an address that is merely not found later.
    by_age_.push_back(block.base);
    blocks_.emplace(block.base, Block{block.size, std::move(storage)});
    bytes_ += block.size;
    while (by_age_.size() > kMostBlocks || bytes_ > kMostBytes) {
      if (const auto oldest = blocks_.extract(by_age_.front())) bytes_ -= oldest.mapped().size;
      by_age_.pop_front();
    }
  }

  bool holds(uint64_t address) {
    const std::shared_lock lock(mutex_);
    const auto above = blocks_.upper_bound(address);
    if (above == blocks_.begin()) return false;
    const auto& [base, block] = *std::prev(above);
    return address - base <= block.size;
  }

 private:
  struct Block {
    uint64_t size;
    std::shared_ptr<void> storage;
  };

  std::shared_mutex mutex_;
  std::map<uint64_t, Block> blocks_;
  std::deque<uint64_t> by_age_;  ///< Start addresses, the oldest first.
  uint64_t bytes_ = 0;
};

bool may_be_system(uint64_t address) {
  return address - kSystemMemory.base < kSystemMemory.size && !Quarantine::instance().holds(address);
}

bool is_mapped(uint64_t address) {
  const auto page = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  return msync(reinterpret_cast<void*>(address / page * page), 1, MS_ASYNC) == 0 || errno != ENOMEM;
}

}  // namespace

Allocation bounds_of_host_pointer(const void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  if (const std::optional<Allocation> owned = find_owned_allocation(address)) return *owned;
  // A pointer to the end of an array may be just past its last page.
  const bool is_system = may_be_system(address) && (is_mapped(address) || is_mapped(address - 1));
  return is_system ? kSystemMemory : Allocation{address, 0};
}

std::optional<Allocation> find_allocation_or_system(uint64_t address) {
  if (address == kSystemMemory.base) return kSystemMemory;
  // Where borrowed memory ends, another of the host's objects may start.
  const std::optional<Allocation> found = find_allocation(address);
  if (found && (address - found->base < found->size || find_owned_allocation(address))) return found;
  return may_be_system(address) ? std::optional(kSystemMemory) : std::nullopt;
}

void quarantine(Allocation block, std::shared_ptr<void> storage) {
  try {
    Quarantine::instance().add(block, std::move(storage));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): freeing must work when memory is short.
  }
}

}  // namespace lockstep::device
