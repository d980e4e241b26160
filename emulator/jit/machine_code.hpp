#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "emulator/jit/runtime_calls.hpp"

// What the JIT makes of a program. This and runtime_calls.cpp use no LLVM, and are linked into the device, so
// that code from an earlier process runs without the JIT's module.

namespace lockstep::jit {

/// Holds no address, so it serves any process of this build that has an equal program.
struct MachineCode {
  /// A word of the image that takes the address of one of runtime_symbols().
  struct Import {
    uint64_t offset;
    uint64_t symbol;

    auto fields() { return std::tie(offset, symbol); }
  };

  /// Takes the sites of the code, and names their instructions by position.
  void set_sites(std::vector<Site> bound, const isa::Module& module);

  auto fields() { return std::tie(image, entry, imports, sites, site_instructions); }

  std::string image;  ///< Runs at the start of any page.
  uint64_t entry = 0;
  std::vector<Import> imports;
  std::vector<Site> sites;                  ///< Their members' instructions are null.
  std::vector<uint32_t> site_instructions;  ///< For each member in turn, its place among the module's.
};

using Entry = void(Context*, const uint64_t* inputs);

/// What engine::Code::run() does for compiled code, however that was loaded.
inline void run_entry(Entry* entry, const std::vector<Site>& sites, unsigned width, const uint64_t* inputs,
                      engine::Runtime& runtime) {
  Context context;
  context.runtime = &runtime;
  context.sites = sites.data();
  context.width = width;
  entry(&context, inputs);
}

std::unique_ptr<engine::Code> load(MachineCode code, const engine::Program& program);

}  // namespace lockstep::jit
