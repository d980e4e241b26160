#pragma once

#include "frontend/spirv/emitter.hpp"

// Work-group collectives, built from subgroup collectives, local memory and barriers.

namespace lockstep::frontend::spirv {

/// `value` is an integer or a float.
Value work_group_collective(Emitter& e, isa::Collective collective, Value value);

/// The value of the work-item with this local id, which has one to three components.
Value work_group_broadcast(Emitter& e, Value value, const Values& local_id);

void translate_async_copy(Emitter& e, const Instruction& instruction);
void translate_wait(Emitter& e, const Instruction& instruction);

}  // namespace lockstep::frontend::spirv
