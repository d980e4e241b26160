#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "tests/bench/measurement.hpp"

// A probe is a measurement that has a process to itself, on the first device that the process sees.

namespace lockstep::bench {

using Words = std::span<const std::string>;

/// The first word names one of the probes below, without its prefix. The others are its arguments.
Measurement run_probe(Words words);

/// KERNEL small|large SECONDS. Gives run_ms, and the work done: operations, arithmetic and bytes.
Measurement probe_kernel(Words arguments);
/// KERNEL small|large [save|load BINARY]. Checks one run, and gives start_ms, first_result_ms, memory_mib and
/// helpers_mib.
Measurement probe_first_result(Words arguments);
/// Gives empty_us, chained_us and idle_percent.
Measurement probe_launches(Words arguments);
/// SHAPE LENGTH. Builds and launches a generated kernel, and gives build_ms and memory_mib.
Measurement probe_growth(Words arguments);

/// Kinds of long kernel. In the texts, # stands for the number of the repetition.
struct KernelShape {
  std::string_view name;
  std::string_view statement;
  std::string_view declaration;
};

inline constexpr std::array kKernelShapes = std::to_array<KernelShape>({
    {"arithmetic", "x = x * y + #.5f; y = y * 0.5f - x;"},
    {"loads and stores", "out[i + # * n] = x += in[i + # * n];"},
    {"branches", "if (x > #.5f) x = x * y - 1; else y += in[i + #];"},
    {"loops", "for (int k = 0; k < n; k++) x = x * y + in[k + #];"},
    {"barriers",
     "tile[i] = x; barrier(CLK_LOCAL_MEM_FENCE); x += tile[(i + #) % 64]; barrier(CLK_LOCAL_MEM_FENCE);"},
    {"functions", "x = step_#(x, y);", "float step_#(float x, float y) { return fmin(x * y, y + #); }"},
    {"maths", "x = exp(y - x) + #;"},
});

}  // namespace lockstep::bench
