#include "emulator/engine/checked_access.hpp"

#include <atomic>
#include <cstring>
#include <mutex>

#include "isa/evaluate.hpp"

namespace lockstep::engine {
namespace {

using isa::Op;

/// Memory that only this thread uses for now, at any alignment. Has the interface of SharedCell.
template <class T>
class OwnCell {
 public:
  explicit OwnCell(uint64_t address) : memory_(reinterpret_cast<void*>(address)) {}

  T load() const {
    T value;
    std::memcpy(&value, memory_, sizeof value);
    return value;
  }

  void store(T value) const { std::memcpy(memory_, &value, sizeof value); }

  template <class Change>
  T update(Change change) const {
    const T old = load();
    store(change(old));
    return old;
  }

  T add(T operand) const {
    return update([&](T old) { return old + operand; });
  }

  T swap(T expected, T desired) const {
    return update([&](T old) { return old == expected ? desired : old; });
  }

 private:
  void* memory_;
};

/// Aligned memory that other threads may use too. Fences order its loads and stores.
template <class T>
class SharedCell {
 public:
  explicit SharedCell(uint64_t address) : memory_(*reinterpret_cast<T*>(address)) {}

  T load() const { return memory_.load(std::memory_order_relaxed); }
  void store(T value) const { memory_.store(value, std::memory_order_relaxed); }
  T add(T operand) const { return memory_.fetch_add(operand); }

  /// When lanes contend, most swaps fail, and a load is enough to tell.
  T swap(T expected, T desired) const {
    T old = memory_.load();
    if (old == expected) memory_.compare_exchange_strong(old, desired);
    return old;
  }

  template <class Change>
  T update(Change change) const {
    T old = load();
    while (!memory_.compare_exchange_weak(old, change(old))) {
    }
    return old;
  }

 private:
  std::atomic_ref<T> memory_;
};

/// Hosts may trap on a misaligned atomic instruction, so those accesses take turns instead.
std::mutex misaligned_atomics;

/// Calls `operation(cell, lane)` for each lane that is in bounds, and keeps what it gives.
template <class T, class Operation>
void for_each_cell(Runtime& runtime, const isa::Instruction& site, LaneAccesses& lanes, Operation operation) {
  const bool is_shared = is_atomic(site);
  for_each_lane(lanes.active, [&](unsigned lane) {
    const uint64_t size = lanes.size[lane];
    const uint64_t offset = lanes.offset[lane];
    const uint64_t address = lanes.base[lane] + offset;
    if (size < sizeof(T) || offset > size - sizeof(T)) [[unlikely]] {
      runtime.out_of_bounds(site, lane, lanes.base[lane], size, offset);
      lanes.value[lane] = 0;
    } else if (!is_shared) {
      lanes.value[lane] = operation(OwnCell<T>(address), lane);
    } else if (address % sizeof(T) == 0) {
      lanes.value[lane] = operation(SharedCell<T>(address), lane);
    } else {
      const std::scoped_lock lock(misaligned_atomics);
      lanes.value[lane] = operation(OwnCell<T>(address), lane);
    }
  });
}

template <class T>
void access_as(Runtime& runtime, const isa::Instruction& site, LaneAccesses& lanes) {
  const auto run = [&](auto operation) { for_each_cell<T>(runtime, site, lanes, operation); };
  const auto operand = [&](unsigned lane) { return static_cast<T>(lanes.value[lane]); };
  const Op combine = site.as<isa::Access>().combine;
  if (site.op == Op::Read) {
    run([](auto cell, unsigned) { return cell.load(); });
  } else if (site.op == Op::Write) {
    run([&](auto cell, unsigned lane) {
      cell.store(operand(lane));
      return T{0};
    });
  } else if constexpr (sizeof(T) >= sizeof(uint16_t)) {
    if (site.op == Op::Swap) {
      run([&](auto cell, unsigned lane) {
        return cell.swap(operand(lane), static_cast<T>(lanes.desired[lane]));
      });
    } else if (combine == Op::Add) {
      run([&](auto cell, unsigned lane) { return cell.add(operand(lane)); });
    } else {
      run([&](auto cell, unsigned lane) {
        return cell.update([&](T old) -> T {
          if (combine == Op::Select) return operand(lane);
          return isa::evaluate(combine, site.type, site.type, {old, operand(lane)});
        });
      });
    }
  }
}

}  // namespace

void access_lanes(Runtime& runtime, const isa::Instruction& site, unsigned bytes,
                  LaneAccesses& lanes) noexcept {
  switch (bytes) {
    case 1: return access_as<uint8_t>(runtime, site, lanes);
    case 2: return access_as<uint16_t>(runtime, site, lanes);
    case 4: return access_as<uint32_t>(runtime, site, lanes);
    default: return access_as<uint64_t>(runtime, site, lanes);
  }
}

}  // namespace lockstep::engine
