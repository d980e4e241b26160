#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <span>
#include <string>
#include <utility>

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp11>

#include "isa/error.hpp"
#include "isa/module.hpp"

namespace lockstep::frontend::spirv {

using Id = uint32_t;
using Words = std::span<const uint32_t>;
using enum spv::Op;

inline constexpr size_t kHeaderWords = 5;

/// From SPV_KHR_maximal_reconvergence, which is newer than our headers and tools.
inline constexpr auto kMaximallyReconverges = static_cast<spv::ExecutionMode>(6023);

inline bool is_access_chain(spv::Op op) {
  return op == OpAccessChain || op == OpInBoundsAccessChain || op == OpPtrAccessChain ||
         op == OpInBoundsPtrAccessChain;
}

template <class... Arguments>
[[noreturn]] void invalid(fmt::format_string<Arguments...> why, Arguments&&... arguments) {
  throw InputError("invalid SPIR-V: " + fmt::format(why, std::forward<Arguments>(arguments)...));
}

template <class... Arguments>
[[noreturn]] void unsupported(fmt::format_string<Arguments...> what, Arguments&&... arguments) {
  throw UnsupportedError(fmt::format(what, std::forward<Arguments>(arguments)...) + " is not supported");
}

/// A view of one instruction. Its operands are the words after its type and result; reading them is checked.
struct Instruction {
  Instruction() = default;
  /// `words` is the whole instruction.
  explicit Instruction(Words words);

  uint32_t operator[](size_t index) const;
  size_t size() const { return operands.size(); }
  Words from(size_t index) const;
  Words first(size_t count) const { return operands.first(size() - from(count).size()); }
  /// The string that starts at operand `index`. It takes up `size() / 4 + 1` words.
  std::string string(size_t index) const;
  /// A literal of one word, or of two if `is_wide`.
  uint64_t literal(size_t index, bool is_wide) const;
  /// Such as "OpIAdd".
  std::string name() const;

  spv::Op op = OpNop;
  Id type = 0;
  Id result = 0;
  Words words;
  Words operands;
  isa::Location location;
};

}  // namespace lockstep::frontend::spirv
