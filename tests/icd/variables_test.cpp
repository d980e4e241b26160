#include "tests/icd/session.hpp"

namespace {

/// The kernel doubles the variable that the host knows as "counter". No kernel uses "spare".
constexpr std::string_view kModule = R"(
  OpCapability Addresses
  OpCapability Kernel
  OpCapability !6146 ; GlobalVariableDecorationsINTEL
  OpExtension "SPV_INTEL_global_variable_decorations"
  OpMemoryModel Physical64 OpenCL
  OpEntryPoint Kernel %k "k"
  OpDecorate %counter !6147 2 "counter" ; HostAccessINTEL
  OpDecorate %spare !6188 2 "spare"
  %void = OpTypeVoid
  %int = OpTypeInt 32 0
  %pointer = OpTypePointer CrossWorkgroup %int
  %signature = OpTypeFunction %void
  %seven = OpConstant %int 7
  %counter = OpVariable %pointer CrossWorkgroup
  %spare = OpVariable %pointer CrossWorkgroup %seven
  %k = OpFunction %void None %signature
  %entry = OpLabel
  %before = OpLoad %int %counter
  %after = OpIAdd %int %before %before
  OpStore %counter %after
  OpReturn
  OpFunctionEnd)";

using Transfer = cl_int (*)(cl_command_queue, cl_program, const char*, cl_bool, size_t, size_t, void*,
                            cl_uint, const cl_event*, cl_event*);

}  // namespace

TEST_CASE_METHOD(Session, "the host reads and writes a program's variables by name") {
  const cl::Program program(context, std::vector(kModule.begin(), kModule.end()));
  const auto transfer = [&](const char* function, const char* name, int value, size_t offset = 0) {
    const auto call = reinterpret_cast<Transfer>(
        clGetExtensionFunctionAddressForPlatform(cl::Platform::getDefault()(), function));
    check(call(queue(), program(), name, CL_TRUE, sizeof value, offset, &value, 0, nullptr, nullptr));
    return value;
  };
  const auto get = [&](const char* name, size_t offset = 0) {
    return transfer("clEnqueueReadGlobalVariableINTEL", name, 0, offset);
  };
  CHECK(refusal([&] { get("spare"); }) == CL_INVALID_PROGRAM_EXECUTABLE);
  program.build();
  transfer("clEnqueueWriteGlobalVariableINTEL", "counter", 21);
  launch(bind(program));
  CHECK(Ints{get("counter"), get("spare")} == Ints{42, 7});
  CHECK(refusal([&] { get("missing"); }) == CL_INVALID_ARG_VALUE);
  CHECK(refusal([&] { get("spare", 1); }) == CL_INVALID_VALUE);
}
