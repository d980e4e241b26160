#pragma once

#include "emulator/device/dispatch/accumulation.hpp"
#include "emulator/device/dispatch/grid_run.hpp"
#include "emulator/device/dispatch/variants.hpp"
#include "emulator/engine/observer.hpp"

namespace lockstep::device {

/// The memory that one worker's work-groups see: the launch's, and the worker's own local and private memory
/// and copies of accumulators. A thread may have only one at a time.
class GroupMemory {
 public:
  GroupMemory(const GridRun& run, const Variant& variant);
  GroupMemory(const GroupMemory&) = delete;
  GroupMemory& operator=(const GroupMemory&) = delete;
  /// Adds the copies of the accumulators to the originals.
  ~GroupMemory();

  /// The grid's, with this worker's addresses.
  Inputs& inputs() { return inputs_; }
  /// One of the words in which the running code keeps its place.
  uint64_t& control(uint32_t word) const {
    return reinterpret_cast<uint64_t*>(inputs_[isa::input::ControlMemory])[word];
  }

  /// The allocation that a work-item may reach at this address, or else that ends there; or all zeros.
  Allocation find(uint64_t address, unsigned lane) const;
  /// The same, but all the work-items' private memory is one allocation.
  Allocation find_in_group(uint64_t address) const;
  /// These two are as for engine::Worker.
  isa::Space space_of(uint64_t base) const;
  engine::Place locate(unsigned lane, uint64_t base, uint64_t size, uint64_t offset) const;

 private:
  void reserve_scratch();
  Allocation argument_bounds(size_t index) const;
  Allocation private_copy(const isa::MemoryLayout::Private& variable, unsigned lane) const;

  const GridRun& run_;
  const Variant& variant_;
  Inputs inputs_;
  std::vector<Accumulation> accumulations_;
  mutable Allocation last_found_;
};

}  // namespace lockstep::device
