#pragma once

#include <memory>

#include "emulator/device/cache/disk_cache.hpp"
#include "emulator/engine/engine.hpp"
#include "frontend/opencl_c/compiler.hpp"

// The two slow steps from source to running code, each skipped if the cache has its result.

namespace lockstep::device {

/// As frontend::compile_opencl_c(). A hit starts no helper process.
frontend::CompileResult compile_source(const DiskCache& cache, const frontend::CompileRequest& request);

/// With the JIT. A hit does not load LLVM.
std::unique_ptr<engine::Code> compile_machine_code(const DiskCache& cache, const engine::Program& program);

}  // namespace lockstep::device
