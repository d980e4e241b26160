#pragma once

#include <exception>
#include <unordered_map>

#include "emulator/device/dispatch/accumulation.hpp"
#include "emulator/device/dispatch/fibers.hpp"
#include "emulator/device/dispatch/grid_run.hpp"
#include "emulator/device/dispatch/print.hpp"
#include "emulator/device/dispatch/variants.hpp"
#include "emulator/engine/observer.hpp"

namespace lockstep::device {

/// One worker's part in a grid: its local and private memory, and what the running code asks of it.
class GroupRunner final : engine::Runtime, engine::Worker {
 public:
  GroupRunner(const GridRun& run, const Variant& variant, engine::Observer* debugger = nullptr);
  GroupRunner(const GroupRunner&) = delete;
  GroupRunner& operator=(const GroupRunner&) = delete;
  ~GroupRunner();

  void run(uint64_t first_group, uint64_t end_group);

  /// From within the running code: lets the work-group's other subgroups run.
  void yield();
  /// As a work-item would find it, but all the work-items' private memory is one allocation.
  Allocation find_in_group(uint64_t address) const;

 private:
  void out_of_bounds(const isa::Instruction& site, unsigned lane, uint64_t base, uint64_t size,
                     uint64_t offset) noexcept override;
  uint64_t serve(const isa::Instruction& site, unsigned lane,
                 std::span<const uint64_t> operands) noexcept override;
  uint64_t provide(const isa::Instruction& site, unsigned lane, std::span<const uint64_t> operands);

  bool observe(const engine::Observation& observation) noexcept override;

  Size3 group_id() const override;
  Size3 group_count() const override { return run_.tiling.count; }
  Size3 full_local_size() const override { return run_.tiling.local; }
  Size3 local_size() const override { return run_.grid.local; }
  unsigned subgroup() const override { return control(isa::control::Wave); }
  isa::Space space_of(uint64_t base) const override;
  void announce(isa::Location location, unsigned subgroup, unsigned lane, const std::string& kind,
                const std::string& what) const override;
  engine::Place locate(unsigned lane, uint64_t base, uint64_t size, uint64_t offset) const override;

  bool is_out_of_time() const;
  void run_code(uint64_t first_group, uint64_t end_group);
  uint64_t& control(uint32_t word) const;
  Size3 global_id(unsigned lane) const;
  /// The allocation that a work-item may reach at this address, or else that ends there; or all zeros.
  Allocation find(uint64_t address, unsigned lane) const;
  Allocation argument_bounds(size_t index) const;
  Allocation private_copy(const isa::MemoryLayout::Private& variable, unsigned lane) const;
  std::string describe_access(const isa::Instruction& site, unsigned lane, uint64_t base, uint64_t size,
                              uint64_t offset) const;
  /// Whether this would be the site's first work-item so far, and so is worth describing.
  bool is_first_at(const isa::Instruction& site, unsigned lane);
  void report(const engine::Fault& fault);
  uint64_t wave_in_turn(uint64_t turn);
  StringReader string_reader(unsigned lane) const;
  uint64_t print(unsigned lane, std::span<const uint64_t> operands);

  const GridRun& run_;
  const Variant& variant_;
  std::vector<uint64_t> inputs_;
  std::vector<uint64_t> relief_inputs_;
  std::vector<Accumulation> accumulations_;
  std::array<std::unique_ptr<engine::WorkerObserver>, isa::Probe::Observers> observers_;
  uint64_t shuffles_ = 0;  ///< Of this work-group's waves, so far.
  Fibers fibers_;
  std::unordered_map<const isa::Instruction*, Size3> first_faults_;
  mutable Allocation last_found_;
  std::exception_ptr failure_;
};

}  // namespace lockstep::device
