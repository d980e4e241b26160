#pragma once

#include <string>
#include <vector>

#include "emulator/engine/engine.hpp"
#include "emulator/jit/remarks.hpp"
#include "emulator/jit/runtime_calls.hpp"

namespace lockstep::jit {

/// A `void (Context*, const uint64_t* inputs)`.
inline constexpr const char* kKernelSymbol = "kernel";

enum class Output { Llvm, Assembly, Object, ObjectWithLines, Remarks };

struct Object {
  std::string bytes;
  std::vector<Site> sites;
  std::vector<Remark> remarks;
};

void initialize_backend();

/// Emits, optimises and compiles a program for `cpu`, or for the host if that is empty.
Object generate(const engine::Program& program, const std::string& cpu, Output output);

}  // namespace lockstep::jit
