#pragma once

#include "emulator/interpreter/step.hpp"

// The handlers that have no use for vectors.

namespace lockstep::interpreter {

const Step* call_host(const Step* step, Wave& wave);
/// Operand 0 is the condition.
const Step* observe(const Step* step, Wave& wave);
const Step* fence(const Step* step, Wave& wave);
/// Any memory operation, through engine::access_lanes(). Operands 0 and 1 are the data that follow the
/// address.
const Step* access_checked(const Step* step, Wave& wave);

void store_lane(Wave& wave, uint32_t offset, isa::Type type, unsigned lane, uint64_t bits);
/// Sets a uniform register.
void store_uniform(Wave& wave, uint32_t offset, isa::Type type, uint64_t bits);

}  // namespace lockstep::interpreter
