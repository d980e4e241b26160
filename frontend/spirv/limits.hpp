#pragma once

#include <cstdint>
#include <string_view>

#include "frontend/spirv/instruction.hpp"

namespace lockstep::frontend::spirv {

struct Limit {
  uint64_t most;
  std::string_view what;

  void check(uint64_t amount) const {
    if (amount > most) throw InputError(fmt::format("the module is past the limit of {} {}", most, what));
  }
};

inline constexpr Limit kInputSize{256 << 20, "bytes of SPIR-V"};
inline constexpr Limit kIdBound{(1 << 22) - 1, "ids"};
inline constexpr Limit kDecorationCount{256, "decorations on one id"};
inline constexpr Limit kFileCount{1 << 16, "source files"};
inline constexpr Limit kTypeDepth{255, "levels of nested types"};
inline constexpr Limit kTypeSize{uint64_t{1} << 46, "bytes in a type"};
inline constexpr Limit kVariableSize{1 << 30, "bytes in a variable"};
inline constexpr Limit kAlignment{1 << 16, "bytes of alignment"};
inline constexpr Limit kInitializerSize{256 << 20, "bytes of initialised variables"};
inline constexpr Limit kCallDepth{1024, "levels of calls"};
inline constexpr Limit kConstructDepth{1023, "levels of nested branches and loops in a shader"};
inline constexpr Limit kExpandedSize{1 << 27, "instructions in a shader, once its calls are expanded"};
inline constexpr Limit kValueSize{1 << 16, "scalars in a value"};
inline constexpr Limit kScalarCount{1 << 23, "scalar operations"};

}  // namespace lockstep::frontend::spirv
