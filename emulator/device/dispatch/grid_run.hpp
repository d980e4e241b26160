#pragma once

#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <vector>

#include "emulator/device/dispatch/inputs.hpp"
#include "frontend/program.hpp"

namespace lockstep::device {

class Deadline;

/// What the workers have to say about a launch. Whichever finds it first, the result is the same.
/// Thread-safe.
class Findings {
 public:
  /// Keeps, for each place and sort of fault, the one from the first work-item.
  void report(isa::Location location, isa::Op op, const Size3& work_item, Diagnostic diagnostic);
  /// False if there is no more room.
  bool print(const Size3& group, const std::string& text);
  LaunchResult take();

 private:
  std::mutex mutex_;
  std::map<std::pair<isa::Location, isa::Op>, std::pair<Size3, Diagnostic>> faults_;
  std::map<Size3, std::string> printed_;
  size_t printed_bytes_ = 0;
};

/// What the workers of one grid share.
struct GridRun {
  const frontend::Program& program;
  const frontend::Kernel& kernel;
  const isa::PreparedKernel& prepared;
  const Launch& launch;
  const Tiling& tiling;
  const Grid& grid;
  const std::vector<Allocation>& globals;
  const Inputs& inputs;  ///< But for each worker's own.
  uint64_t local_argument_bytes;
  Findings& findings;
  Deadline* deadline;  ///< Null if the launch has no time limit.
};

}  // namespace lockstep::device
