#pragma once

#include "isa/analysis/ranges.hpp"

namespace lockstep::isa {

/// An estimate from above of the instructions that one work-item runs in function 0 and its callees.
/// `arguments` has the bits of each parameter. A loop with no counter whose range is known counts as
/// `unknown_trips`.
double most_steps(const Module& module, std::span<const uint64_t> arguments, const LeafRange& leaves,
                  double unknown_trips);

}  // namespace lockstep::isa
