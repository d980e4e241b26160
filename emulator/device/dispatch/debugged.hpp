#pragma once

#include "emulator/device/dispatch/grid_run.hpp"
#include "emulator/device/dispatch/variants.hpp"

namespace lockstep::device {

/// Whether `lockstep debug` has started this process.
bool is_debugged();

/// Changes a kernel's traits so that each of its subgroups can be held anywhere while the others run.
void prepare_for_debugger(isa::PreparedKernel& kernel);

/// The grids of a launch, gathered so that the debugger can run their work-groups in any order.
class DebuggedLaunch {
 public:
  void add(const GridRun& run, std::shared_ptr<Variants> variants);
  /// Does nothing if there are no grids.
  void run(size_t kernel) const;

 private:
  struct Part {
    Part(const GridRun& original, std::shared_ptr<Variants> code);

    Inputs inputs;  ///< The caller's change from grid to grid.
    GridRun run;
    std::shared_ptr<Variants> variants;
  };

  std::vector<std::unique_ptr<Part>> parts_;
};

}  // namespace lockstep::device
