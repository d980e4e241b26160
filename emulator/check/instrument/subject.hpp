#pragma once

#include "emulator/check/sites.hpp"
#include "lockstep/config.hpp"

namespace lockstep::check {

/// What the front end's notes said about one memory access.
struct Demands {
  uint32_t alignment = 1;
  std::optional<isa::Note> atomic;
  /// Counts the statements that write memory, so that the stores of one vector or struct agree on it.
  uint32_t statement = 0;
  /// If not 0, this is no store of the program's: it makes a part of the variable at this site undefined.
  uint32_t forgets = 0;
};

/// A kernel as it was written, in the form in which it is analysed and instrumented.
///
/// It is one function, but for calls to arithmetic in the library. Variables are promoted where they can be,
/// and nothing else is optimised: each branch, and each other access, is still there. The notes have become
/// probes, or Demands. A Note that is left, with a type, is an undefined value; its immediate is its site.
struct Subject {
  Subject(const isa::Module& program, uint32_t entry, Check kinds);

  const isa::Function& kernel() const { return module.functions[0]; }
  /// Until it is lowered, an access has no use for its number of an allocation, so that holds the index.
  const Demands& demands_of(const isa::Instruction& access) const {
    return demands[access.as<isa::Access>().allocation];
  }

  Check kinds;
  isa::Module module;
  Sites sites;
  bool was_optimised;  ///< By the compiler that made the SPIR-V.
  std::vector<Demands> demands{1};
};

}  // namespace lockstep::check
