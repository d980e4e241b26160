#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "frontend/opencl_c/dependency.hpp"

namespace lockstep::frontend {

/// A file that the source can `#include` by name without it being on disk.
struct Header {
  std::string name;
  std::string text;

  auto fields() { return std::tie(name, text); }
};

struct CompileRequest {
  std::string source;
  /// Names the source in messages and line information. `#include "..."` looks beside it.
  std::string file_name = "program.cl";
  /// As clBuildProgram and clCompileProgram take them.
  std::string options;
  std::vector<Header> headers;
  /// The extensions ("cl_khr_fp64") and OpenCL C 3.0 features ("__opencl_c_fp64") that the device has.
  std::vector<std::string> extensions;

  auto fields() { return std::tie(source, file_name, options, headers, extensions); }
};

enum class CompileStatus : uint8_t {
  Success,
  BadOptions,
  CompileError,
  HelperFailed,  ///< The helper process could not be started, or crashed on this source.
};

struct CompileResult {
  CompileStatus status = CompileStatus::HelperFailed;
  std::vector<uint32_t> spirv;  ///< Empty unless the status is Success.
  std::string log;              ///< Warnings, and the cause of any failure.
  /// While all of these hold, the same request gives the same result.
  std::vector<Dependency> dependencies;

  auto fields() { return std::tie(status, spirv, log, dependencies); }
};

/// Compiles OpenCL C to unoptimised SPIR-V with debug information, in a helper process that is started on
/// first use. Thread-safe. Relative paths are taken from the current directory.
CompileResult compile_opencl_c(const CompileRequest& request);

}  // namespace lockstep::frontend
