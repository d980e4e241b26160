#pragma once

#include "emulator/device/dispatch/launch.hpp"
#include "isa/lowering/lower.hpp"

namespace lockstep::device {

inline constexpr unsigned kAnyWidth = 0;

/// In rising order, those at which compiled code may prove fastest.
std::vector<unsigned> possible_widths(const isa::PreparedKernel& kernel, const isa::Specialization& shape);

/// Lowers a kernel. If the specialization's width is kAnyWidth, first sets it to what suits the engine.
isa::LoweredKernel lower_for(Engine engine, const isa::PreparedKernel& kernel,
                             isa::Specialization& specialization);

}  // namespace lockstep::device
