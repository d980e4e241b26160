#pragma once

#include <string>

#include "frontend/program.hpp"

namespace lockstep::isa {
struct PreparedKernel;
struct Specialization;
}  // namespace lockstep::isa

namespace lockstep::device {

enum class Listing {
  Isa,
  Llvm,
  Assembly,
  /// A line for each gather, scatter, per-lane fallback and bounds check, in source order; then a summary.
  Explanation,
};

/// What the JIT makes of a kernel, as text.
std::string list_code(const frontend::Kernel& kernel, const isa::PreparedKernel& prepared,
                      isa::Specialization specialization, Listing listing);

}  // namespace lockstep::device
