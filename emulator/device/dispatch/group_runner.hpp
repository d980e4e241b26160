#pragma once

#include <exception>
#include <unordered_map>

#include "emulator/device/dispatch/fibers.hpp"
#include "emulator/device/dispatch/group_memory.hpp"
#include "emulator/device/dispatch/print.hpp"

namespace lockstep::device {

/// One worker's part in a grid: runs work-groups, and does what the running code asks of the device.
class GroupRunner final : engine::Runtime, engine::Worker {
 public:
  GroupRunner(const GridRun& run, const Variant& variant, engine::Observer* debugger = nullptr);
  GroupRunner(const GroupRunner&) = delete;
  GroupRunner& operator=(const GroupRunner&) = delete;

  void run(uint64_t first_group, uint64_t end_group);

  /// From within the running code: lets the work-group's other subgroups run.
  void yield();
  const GroupMemory& memory() const { return memory_; }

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
  unsigned subgroup() const override { return memory_.control(isa::control::Wave); }
  isa::Space space_of(uint64_t base) const override { return memory_.space_of(base); }
  void announce(isa::Location location, unsigned subgroup, unsigned lane, const std::string& kind,
                const std::string& what) const override;
  engine::Place locate(unsigned lane, uint64_t base, uint64_t size, uint64_t offset) const override {
    return memory_.locate(lane, base, size, offset);
  }

  bool is_out_of_time() const;
  void run_code(uint64_t first_group, uint64_t end_group);
  /// On a new fiber: runs the waves that have not begun.
  void relieve() noexcept;
  Size3 global_id(unsigned lane) const;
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
  GroupMemory memory_;
  Inputs relief_inputs_;  ///< For the fibers that run other waves while one waits.
  std::array<std::unique_ptr<engine::WorkerObserver>, isa::Probe::Observers> observers_;
  uint64_t shuffles_ = 0;  ///< Of this work-group's waves, so far.
  Fibers fibers_;
  std::unordered_map<const isa::Instruction*, Size3> first_faults_;
  std::exception_ptr failure_;
};

}  // namespace lockstep::device
