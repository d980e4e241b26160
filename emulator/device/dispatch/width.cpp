#include "emulator/device/dispatch/width.hpp"

#include <algorithm>
#include <bit>

#include "emulator/engine/host.hpp"
#include "isa/analysis/pressure.hpp"

namespace lockstep::device {
namespace {

// In a larger kernel, other work probably outweighs a loop that is better off scalar.
constexpr unsigned kMostScalarSteps = 60;

// Beyond this, code is slow to build and its frame is large.
constexpr size_t kMostVectorSteps = 12000;

// These come from timing the benchmark at every width.
constexpr unsigned kLongestForTwoRegisters = 800;
constexpr unsigned kShortestForFourRegisters = 30;
constexpr unsigned kLongestForFourRegisters = 300;

struct Registers {
  unsigned lanes;  // Of 32 bits.
  unsigned count;
};

Registers host_registers() {
#ifdef __x86_64__
  if (engine::host_simd() == engine::Simd::Avx512) return {16, 32};
  return {engine::host_simd() == engine::Simd::Avx2 ? 8U : 4U, 16};
#else
  return {4, 32};
#endif
}

/// Several registers for each value hide the latency of its chain of operations, until they start to spill or
/// the code outgrows the host's decoders.
unsigned registers_per_value(const isa::PreparedKernel& kernel, const isa::Pressure& pressure, Registers host,
                             bool has_short_rows) {
  constexpr unsigned kDriverLoops = 2;  // Over work-groups and over waves.
  const unsigned live = pressure.live_bytes / 4;
  if (live > host.count * 3 / 4 || pressure.vector_steps > kLongestForTwoRegisters) return 1;
  const bool is_in_loop = pressure.loop_depth > kDriverLoops;
  const bool gains_from_more = is_in_loop ? 4 * live <= host.count
                                          : pressure.vector_steps >= kShortestForFourRegisters &&
                                                pressure.vector_steps <= kLongestForFourRegisters;
  if (kernel.has_barriers || !gains_from_more || has_short_rows) return 2;
  // Masks have few registers of their own.
  return 8 * live <= host.count && !pressure.diverges ? 8 : 4;
}

/// Judges by the kernel as lowered at another width.
unsigned best_width(const isa::PreparedKernel& kernel, const isa::Specialization& tried,
                    const isa::LoweredKernel& trial, Registers host) {
  const isa::Pressure pressure =
      isa::measure_pressure(trial.module.functions[0], isa::analyze_shapes(trial.module, tried.width)[0]);
  if (trial.row_walks == isa::RowWalks::Scattered && pressure.vector_steps < kMostScalarSteps) return 1;
  // The host can follow only so many streams of addresses at once.
  if (trial.row_walks != isa::RowWalks::None) return host.lanes;
  return host.lanes * registers_per_value(kernel, pressure, host, tried.row_lanes < 4 * host.lanes);
}

unsigned nearest_allowed(uint64_t width, const isa::PreparedKernel& kernel,
                         const isa::Specialization& shape) {
  width = std::min(width, std::bit_ceil(shape.group_lanes()));
  return std::max<uint64_t>(width, kernel.sees_subgroups ? shape.subgroup_size : 1);
}

}  // namespace

std::vector<unsigned> possible_widths(const isa::PreparedKernel& kernel, const isa::Specialization& shape) {
  const unsigned lanes = host_registers().lanes;
  const size_t steps = kernel.module.instruction_count();
  std::vector<unsigned> widths;
  for (unsigned width = 1; width <= 8 * lanes && width <= isa::kMaxLanes; width *= 2) {
    const bool is_useful = width == 1 || (4 * width >= lanes && steps * width <= kMostVectorSteps * lanes);
    if (is_useful && nearest_allowed(width, kernel, shape) == width) widths.push_back(width);
  }
  return widths;
}

isa::LoweredKernel lower_for(Engine engine, const isa::PreparedKernel& kernel,
                             isa::Specialization& specialization) {
  if (specialization.width != kAnyWidth) return isa::lower(kernel, specialization);
  const auto lower_at = [&](unsigned width) {
    specialization.width = nearest_allowed(width, kernel, specialization);
    return isa::lower(kernel, specialization);
  };
  // The interpreter spreads the cost of each instruction over as many lanes as it can.
  if (engine == Engine::Interpreter) return lower_at(isa::kMaxLanes);

  const Registers host = host_registers();
  // What is uniform in a subgroup is so in a wave only if the wave holds no other.
  if (kernel.sees_subgroups) return lower_at(host.lanes);
  isa::LoweredKernel trial = lower_at(2 * host.lanes);
  const unsigned best = best_width(kernel, specialization, trial, host);
  return nearest_allowed(best, kernel, specialization) == specialization.width ? trial : lower_at(best);
}

}  // namespace lockstep::device
