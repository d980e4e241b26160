#pragma once

#include <span>

#include "emulator/device/dispatch/launch.hpp"
#include "frontend/program.hpp"
#include "isa/lowering/fields.hpp"

// The fields that lowering takes out of structs are launched as further arguments, after the kernel's own.

namespace lockstep::device {

/// As isa::lift_fields() wants them.
std::vector<uint64_t> aggregate_sizes(const frontend::Kernel& kernel);

frontend::Kernel with_fields(frontend::Kernel kernel, std::span<const isa::Field> fields);

/// A pointer that leads to no allocation has empty bounds, and its address for an offset.
Launch with_fields(Launch launch, std::span<const isa::Field> fields);

}  // namespace lockstep::device
