#include "tests/random_kernels/harness.hpp"

#include <bit>
#include <cstdlib>
#include <numeric>

#include "frontend/build.hpp"
#include "frontend/opencl_c/compiler.hpp"

namespace lockstep::random_kernels {
namespace {

uint64_t setting(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

}  // namespace

std::vector<uint64_t> seeds(uint64_t usual_count) {
  std::vector<uint64_t> all(setting("LOCKSTEP_TEST_SEEDS", usual_count));
  std::iota(all.begin(), all.end(), setting("LOCKSTEP_TEST_FIRST_SEED", 0));
  return all;
}

bool tests_jit() { return setting("LOCKSTEP_TEST_JIT", 1) != 0; }
bool reduces_failures() { return setting("LOCKSTEP_TEST_REDUCE", 0) != 0; }

std::shared_ptr<const frontend::Program> build(const std::string& source) {
  const frontend::CompileResult compiled = frontend::compile_opencl_c(
      {.source = source,
       .options = "-cl-std=CL2.0 -w",
       .extensions = {"cl_khr_fp64", "cl_khr_subgroups", "cl_khr_subgroup_ballot", "cl_khr_subgroup_shuffle",
                      "cl_khr_subgroup_non_uniform_vote", "cl_khr_subgroup_non_uniform_arithmetic"}});
  if (compiled.status != frontend::CompileStatus::Success) throw std::runtime_error(compiled.log);
  return std::make_shared<const frontend::Program>(frontend::build_program(std::span(&compiled.spirv, 1)));
}

device::Workers& workers() {
  static device::Workers two(2);
  return two;
}

device::Argument scalar(int32_t number) {
  const auto bytes = std::bit_cast<std::array<uint8_t, sizeof number>>(number);
  return std::vector(bytes.begin(), bytes.end());
}

}  // namespace lockstep::random_kernels
