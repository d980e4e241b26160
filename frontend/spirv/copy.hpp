#pragma once

#include "frontend/spirv/emitter.hpp"

namespace lockstep::frontend::spirv {

/// Copies an i64 number of bytes between addresses that are multiples of `alignment`. A short copy of a known
/// size moves each scalar as its own type, so that variables can be split and pointers keep their bounds.
void copy_memory(Emitter& e, const Pointer& to, const Pointer& from, Value size, uint64_t alignment);

/// Writes a value, which may be a constant that is too large to spell out.
void store_value(Emitter& e, const Pointer& to, Id value);

}  // namespace lockstep::frontend::spirv
