#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "isa/module.hpp"

// What the device asks of an engine: to run one function of a lowered module on one wave of lanes.
// Work-groups, work-item ids, barriers and the layout of memory are by then ordinary code.

namespace lockstep::engine {

/// One bit for each lane of a wave.
using LaneMask = __uint128_t;

/// The bits of a value in each lane, zero-extended.
struct LaneValues {
  const uint64_t* words;
  bool is_uniform;  ///< Then there is only one word.

  uint64_t operator[](unsigned lane) const { return words[is_uniform ? 0 : lane]; }
};

/// An Op::Observe that is being carried out.
struct Observation {
  const isa::Instruction& instruction;
  LaneMask lanes;  ///< Not empty. What the operands hold for other lanes means nothing.
  /// Those after the condition. A pointer is three: its base, size and offset.
  std::span<const LaneValues> operands;
  uint64_t* results;  ///< By lane.
};

/// What running code asks of the device. Nothing here throws.
class Runtime {
 public:
  /// `site` is the instruction in the module that was compiled.
  virtual void out_of_bounds(const isa::Instruction& site, unsigned lane, uint64_t base, uint64_t size,
                             uint64_t offset) noexcept = 0;
  /// Carries out an Op::Host. Before it returns, it may start other runs of the same code on this thread,
  /// on other stacks, and these need not end in the order in which they began.
  virtual uint64_t serve(const isa::Instruction& site, unsigned lane,
                         std::span<const uint64_t> operands) noexcept = 0;

  /// Returns true if it has set the results, and false if they are all zero.
  virtual bool observe(const Observation& observation) noexcept = 0;

 protected:
  ~Runtime() = default;
};

class Code {
 public:
  virtual ~Code() = default;
  /// Runs function 0, which has no parameters or results, with all lanes active. `inputs` is what
  /// Op::Input reads. Any number of runs may be under way at once. The caller provides the default
  /// floating-point environment.
  virtual void run(const uint64_t* inputs, Runtime& runtime) const = 0;
};

struct Program {
  /// In lowered form. A value that is used outside a loop which lanes may leave at different times is an
  /// Op::Capture. So only phis, captures and memory need heed which lanes are active.
  std::shared_ptr<const isa::Module> module;
  unsigned width;  ///< Lanes in the wave: a power of two up to isa::kMaxLanes.
  /// Whether all that is within a pointer's bounds can be read. If not, only active lanes may touch memory.
  bool has_tight_bounds = true;
};

}  // namespace lockstep::engine
