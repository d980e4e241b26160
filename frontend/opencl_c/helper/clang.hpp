#pragma once

#include "frontend/opencl_c/helper/compile.hpp"
#include "frontend/opencl_c/helper/options.hpp"

namespace llvm {
class Module;
}

namespace lockstep::frontend {

/// Unoptimised IR that lasts as long as the process, or null after an error. Loops are bracketed with the
/// labels that record_loop_extents() needs. Adds to the log and the dependencies of `result`.
llvm::Module* run_clang(const CompileRequest& request, const BuildOptions& options, LineInformation lines,
                        CompileResult& result);

}  // namespace lockstep::frontend
