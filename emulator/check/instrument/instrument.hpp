#pragma once

#include <vector>

#include "emulator/check/instrument/pointers.hpp"

namespace lockstep::check {

/// What a launch needs to have observed of the memory behind one argument.
enum class Watch : uint8_t {
  Nothing,   ///< An access to it can be at fault only by being out of bounds or misaligned.
  Races,     ///< All but undefined contents, which are not followed in images.
  Contents,  ///< All but races.
  Everything,
};

/// Adds the probes for memory and for undefined values. `arguments` has an entry for each parameter.
Instrumented instrument(const Subject& subject, const Pointers& pointers,
                        const std::vector<Watch>& arguments);

}  // namespace lockstep::check
