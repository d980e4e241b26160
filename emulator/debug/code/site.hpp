#pragma once

#include <array>
#include <vector>

#include "frontend/debug_info.hpp"

namespace lockstep::debug {

using frontend::SourcePosition;
using frontend::SourceScope;
using frontend::SourceVariable;

/// A point at which running code reports to the debugger, once for each subgroup that passes.
struct Site {
  enum class Kind : uint8_t {
    Line,
    Loop,    ///< In code that has no lines, so that it too can be interrupted.
    Branch,  ///< The operand is the condition.
    Enter,   ///< Of a function that has lines, like the next.
    Leave,
    Returned,  ///< Every lane that made a call is back.
    Read,      ///< After the access, like the next. The operand is the address.
    Write,
    Declare,  ///< The operand is the variable's address, or its value.
    Barrier,
    PastBarrier,
    End,
  };
  Kind kind;
  const SourcePosition* position = nullptr;
  uint32_t frames = 0;  ///< How many the position stands for, with inlined calls.
  uint32_t variable = 0;
  uint32_t bytes = 0;  ///< That are accessed, or that a declared variable starts with as zero.
  /// Whether a breakpoint on its line goes here. Otherwise it would be hit several times on the way through.
  bool starts_line = false;
  /// The Line that lanes come to next, if they stay in the function. For a branch, by the condition.
  std::array<const Site*, 2> next{};
};

/// Whether the code is the user's. The debugger passes over the rest, such as the SYCL headers.
bool is_users(const SourceScope& scope);

/// The position and those that it is inlined at, innermost first, without any that are not the user's.
std::vector<const SourcePosition*> users_frames(const SourcePosition* position);

}  // namespace lockstep::debug
