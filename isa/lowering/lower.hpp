#pragma once

#include <set>

#include "isa/analysis/accumulators.hpp"
#include "isa/lowering/fields.hpp"
#include "isa/lowering/inputs.hpp"
#include "isa/module.hpp"

namespace lockstep::isa {

/// A kernel with its calls inlined, and what is known of it before any launch.
struct PreparedKernel {
  Module module;  ///< Portable; the kernel is function 0.
  std::vector<bool> is_local_argument;
  std::vector<Field> fields;           ///< Further parameters.
  std::set<uint32_t> local_variables;  ///< The globals in local memory that it uses.

  std::vector<Accumulator> accumulators;

  bool sees_subgroups = false;
  /// It has volatile accesses or uses what atomics return, so it can tell which lanes move together.
  bool sees_lockstep = false;
  /// Without this, its work-items may be grouped in any way.
  bool sees_groups = false;
  unsigned lane_axis = 0;  ///< The best, if the kernel cannot tell.
  bool has_barriers = false;
  bool has_loops = false;
  bool polls = false;  ///< It has a loop that may be waiting for another subgroup or work-group.

  uint64_t steps_outside_loops = 0;  ///< For guessing how long it will run.
};

/// `aggregate_sizes` are as for lift_fields().
PreparedKernel prepare_kernel(const Module& module, uint32_t function, std::vector<bool> is_local_argument,
                              std::span<const uint64_t> aggregate_sizes = {});

/// Loops in which each lane goes along a row of memory of its own.
enum class RowWalks : uint8_t {
  None,
  Scattered,  ///< One does little else, with a gather or scatter at each step.
  Unrolled,   ///< One reads several steps at a time.
};

struct LoweredKernel {
  Module module;  ///< Function 0 runs a range of work-groups, a wave at a time.
  MemoryLayout layout;
  RowWalks row_walks;
};

LoweredKernel lower(const PreparedKernel& kernel, const Specialization& specialization);

}  // namespace lockstep::isa
