#pragma once

#include <array>

#include "frontend/spirv/instruction.hpp"

// Enumerants that DPC++ uses and that Debian 12's SPIR-V headers and tools predate.

namespace lockstep::frontend::spirv::newer {

inline constexpr spv::Op OpConvertFToBF16{6116};
inline constexpr spv::Op OpConvertBF16ToF{6117};
inline constexpr spv::Op OpArithmeticFence{6145};

/// Each has a type and a result.
constexpr bool is_instruction(spv::Op op) {
  return op == OpConvertFToBF16 || op == OpConvertBF16ToF || op == OpArithmeticFence;
}

inline constexpr spv::Capability BFloat16Conversion{6115};
inline constexpr spv::Capability ArithmeticFence{6144};
inline constexpr spv::Capability GlobalVariableDecorations{6146};
inline constexpr spv::Capability FPGAKernelAttributesV2{6161};
inline constexpr spv::Capability FPMaxError{6169};
inline constexpr spv::Capability FPGALatencyControl{6171};
inline constexpr spv::Capability FPGAArgumentInterfaces{6174};
inline constexpr spv::Capability GlobalVariableHostAccess{6187};
inline constexpr spv::Capability CacheControls{6441};
inline constexpr spv::Capability RegisterLimits{6460};

/// The decoration has one number in the first extension that had it, and another in its successor.
inline constexpr std::array kHostAccess = {spv::Decoration{6147}, spv::Decoration{6188}};

}  // namespace lockstep::frontend::spirv::newer
