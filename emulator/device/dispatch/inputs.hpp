#pragma once

#include <optional>
#include <vector>

#include "emulator/device/dispatch/grids.hpp"
#include "frontend/program.hpp"

// A launch as the words that running code reads. isa/lowering/inputs.hpp says which is which.

namespace lockstep::device {

using Inputs = std::vector<uint64_t>;

struct PackedArguments {
  Inputs inputs;             ///< All but the geometry and each worker's own.
  uint64_t local_bytes = 0;  ///< Of the arguments in local memory together.
  bool overlap = false;      ///< Whether two pointers lead into the same memory.
};

/// The result points into the launch's aggregates.
PackedArguments pack_arguments(const frontend::Kernel& kernel, const Launch& launch,
                               const std::vector<Allocation>& globals);
void pack_geometry(Inputs& inputs, const Range& range, const Tiling& tiling, const Grid& grid);

/// What a word of the inputs says about a launch, which decides whether code may be specialised for it.
enum class InputRole : uint8_t { Address, Size, Integer };

std::vector<InputRole> roles_of(const frontend::Kernel& kernel, const isa::Function& function);

/// For each input, the value that code may take for granted.
using Known = std::vector<std::optional<uint64_t>>;

/// All the inputs that code may be specialised for.
Known all_known(const std::vector<InputRole>& roles, const Inputs& inputs);

}  // namespace lockstep::device
