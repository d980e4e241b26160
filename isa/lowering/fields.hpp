#pragma once

#include <span>
#include <vector>

#include "isa/module.hpp"

namespace lockstep::isa {

/// A scalar at a fixed place in an argument that is passed by value.
struct Field {
  uint32_t parameter;
  uint64_t offset;
  Type type;
  Type stored = Type::Void;  ///< What the kernel writes through a pointer, where that is plain to see.
};

/// Makes a parameter of each field that the kernel loads, so that a launch finds a pointer's bounds only once
/// and code can be specialised for an integer. SYCL passes much of a lambda's captures in structs.
///
/// `aggregate_sizes` has, for each of the first parameters, the size of the read-only copy that it points at,
/// or 0. The new parameters come directly after those.
std::vector<Field> lift_fields(Function& kernel, std::span<const uint64_t> aggregate_sizes);

}  // namespace lockstep::isa
