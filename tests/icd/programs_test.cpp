#include <signal.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "tests/icd/session.hpp"

using Catch::Contains;

namespace {

constexpr const char* kStoreSeven = "kernel void k(global int* out) { *out = 7; }";

/// Stores specialisation constant 3, which is 5 by default.
std::vector<uint32_t> spirv_module(unsigned minor_version, uint32_t extra_capability = 4) {
  // clang-format off
  return {0x07230203, 0x10000 | minor_version << 8, 0, 9, 0,
          0x20011, 4, 0x20011, 6, 0x20011, extra_capability,  // OpCapability Addresses, Kernel, ...
          0x3000E, 2, 2,                                      // OpMemoryModel Physical64 OpenCL
          0x4000F, 6, 1, 'k',                                 // OpEntryPoint Kernel %1 "k"
          0x40047, 2, 1, 3,                                   // OpDecorate %2 SpecId 3
          0x40015, 3, 32, 0,                                  // %3 = OpTypeInt 32 0
          0x20013, 4,                                         // %4 = OpTypeVoid
          0x40020, 5, 5, 3,                                   // %5 = OpTypePointer CrossWorkgroup %3
          0x40021, 6, 4, 5,                                   // %6 = OpTypeFunction %4 %5
          0x40032, 3, 2, 5,                                   // %2 = OpSpecConstant %3 5
          0x50036, 4, 1, 0, 6,                                // %1 = OpFunction %4 None %6
          0x30037, 5, 7,                                      // %7 = OpFunctionParameter %5
          0x200F8, 8,                                         // %8 = OpLabel
          0x3003E, 7, 2,                                      // OpStore %7 %2
          0x100FD, 0x10038};                                  // OpReturn, OpFunctionEnd
  // clang-format on
}

cl::Program from_il(const cl::Context& context, const std::vector<uint32_t>& words) {
  const auto* bytes = reinterpret_cast<const char*>(words.data());
  return {context, std::vector(bytes, bytes + 4 * words.size())};
}

std::string log_of(const cl::Program& program, const cl::Device& device) {
  return program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
}

}  // namespace

TEST_CASE_METHOD(Session, "bad source and bad options fail with a log") {
  cl::Program program(context, "kernel void k() {\n  nonsense;\n}");
  CHECK(refusal([&] { program.build(); }) == CL_BUILD_PROGRAM_FAILURE);
  CHECK_THAT(log_of(program, devices[1]), Contains(":2:3: error:") && Contains("nonsense"));
  CHECK(program.getBuildInfo<CL_PROGRAM_BUILD_STATUS>(devices[0]) == CL_BUILD_ERROR);
  CHECK(refusal([&] { bind(program); }) == CL_INVALID_PROGRAM_EXECUTABLE);
  CHECK(refusal([&] { program.build("-cl-go-faster"); }) == CL_INVALID_BUILD_OPTIONS);
  CHECK_THAT(log_of(program, devices[0]), Contains("-cl-go-faster"));
}

TEST_CASE_METHOD(Session, "the host outlives a compiler that crashes or is killed") {
  cl::Program program(context, "#pragma clang __debug crash\n");
  CHECK(refusal([&] { program.build(devices[0]); }) == CL_BUILD_PROGRAM_FAILURE);
  CHECK_THAT(log_of(program, devices[0]), Contains("compiler"));
  // The cache never has a source that asks for the time.
  const char* uncached = "kernel void k(global int* out) { *out = sizeof(__TIME__); }";
  CHECK(run(build(uncached)) == Ints{9});

  int killed = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream children(thread.path() / "children");
    for (pid_t child = 0; children >> child; ++killed) kill(child, SIGKILL);
  }
  INFO(killed << " helpers were killed");
  CHECK(run(build(uncached)) == Ints{9});
}

TEST_CASE_METHOD(Session, "SPIR-V of every version runs, with its specialisation constants") {
  cl::Program program = from_il(context, spirv_module(GENERATE(range(0, 7))));
  program.build();
  CHECK(run(program) == Ints{5});
  program.setSpecializationConstant(3, 11);
  program.build();
  CHECK(run(program) == Ints{11});
  CHECK(refusal([&] { program.setSpecializationConstant(4, 1); }) == CL_INVALID_SPEC_ID);
  CHECK(refusal([&] { program.setSpecializationConstant(3, 1.0); }) == CL_INVALID_VALUE);
}

TEST_CASE_METHOD(Session, "truncated SPIR-V is refused, and an unsupported capability is named") {
  for (std::vector<uint32_t> words = spirv_module(0); words.pop_back(), !words.empty();) {
    REQUIRE(refusal([&] { from_il(context, words); }) == CL_INVALID_VALUE);
  }
  constexpr uint32_t kDeviceEnqueue = 19;
  cl::Program program = from_il(context, spirv_module(0, kDeviceEnqueue));
  CHECK(refusal([&] { program.build(); }) == CL_BUILD_PROGRAM_FAILURE);
  CHECK_THAT(log_of(program, devices[0]), Contains("DeviceEnqueue"));
}

TEST_CASE_METHOD(Session, "a binary runs on another device, unless it is damaged") {
  cl::Program::Binaries binaries = build(kStoreSeven).getInfo<CL_PROGRAM_BINARIES>();
  REQUIRE(binaries.size() == 2);
  CHECK(binaries[1].empty());
  binaries.pop_back();
  cl::Program loaded(context, {devices[1]}, binaries);
  loaded.build();
  CHECK(refusal([&] { run(loaded); }) == CL_INVALID_PROGRAM_EXECUTABLE);
  queue = cl::CommandQueue(context, devices[1]);
  CHECK(run(loaded) == Ints{7});

  binaries[0].back() ^= 1;
  std::vector<cl_int> statuses;
  CHECK(refusal([&] { cl::Program(context, {devices[1]}, binaries, &statuses); }) == CL_INVALID_BINARY);
  CHECK(statuses == std::vector<cl_int>{CL_INVALID_BINARY});
}

TEST_CASE_METHOD(Session, "each device has its own options and variables") {
  cl::Program program(context, "int calls = FIRST; kernel void k(global int* out) { *out = calls++; }");
  program.build(devices[0], "-cl-std=CL3.0 -DFIRST=10");
  program.build(devices[1], "-cl-std=CL3.0 -DFIRST=20");
  CHECK_THAT(program.getBuildInfo<CL_PROGRAM_BUILD_OPTIONS>(devices[0]), Contains("=10"));
  CHECK(run(program) == Ints{10});
  CHECK(run(program) == Ints{11});
  queue = cl::CommandQueue(context, devices[1]);
  CHECK(run(program) == Ints{20});

  const cl::Kernel kernel = bind(program);
  CHECK(refusal([&] { program.build(); }) == CL_INVALID_OPERATION);
}

TEST_CASE_METHOD(Session, "objects with headers link with libraries") {
  const cl::Program header(context, "int twice(int x);");
  const cl::Program user(context,
                         "#include \"lib/twice.h\"\nkernel void k(global int* out) { *out = twice(4); }");
  const char* name = "lib/twice.h";
  check(clCompileProgram(user(), 0, nullptr, "", 1, &header(), &name, nullptr, nullptr));
  const cl::Program definition(context, "int twice(int x) { return 2 * x; }");
  definition.compile();
  const cl::Program library = cl::linkProgram({definition}, "-create-library");
  CHECK(library.getBuildInfo<CL_PROGRAM_BINARY_TYPE>(devices[0]) == CL_PROGRAM_BINARY_TYPE_LIBRARY);
  CHECK(run(cl::linkProgram(user, library)) == Ints{8});

  cl_int code = CL_SUCCESS;
  const cl::Program incomplete(clLinkProgram(context(), 0, nullptr, "", 1, &user(), nullptr, nullptr, &code));
  CHECK(code == CL_LINK_PROGRAM_FAILURE);
  CHECK_THAT(log_of(incomplete, devices[0]), Contains("twice"));
  CHECK(refusal([&] { cl::linkProgram({user}, "-O9"); }) == CL_INVALID_LINKER_OPTIONS);
}

TEST_CASE_METHOD(Session, "a kernel describes itself") {
  const cl::Kernel kernel = bind(build(R"(
      __attribute__((reqd_work_group_size(20, 1, 1), intel_reqd_sub_group_size(8), vec_type_hint(uint4)))
      kernel void k(local float* tile, global const uint4* restrict in) {})"),
                                 cl::Local(100));
  CHECK_THAT(kernel.getInfo<CL_KERNEL_ATTRIBUTES>(), Contains("vec_type_hint(uint4)"));
  CHECK(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(1) == "in");
  CHECK(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(1) == "uint4*");
  CHECK(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(1) ==
        (CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT));
  CHECK(kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(0) == CL_KERNEL_ARG_ADDRESS_LOCAL);
  CHECK(kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(devices[0]) == 100);
  CHECK(kernel.getSubGroupInfo<CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE>(devices[0], 20) == 8);
  CHECK(kernel.getSubGroupInfo<CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE>(devices[0], 20) == 3);
  CHECK(kernel.getInfo<CL_KERNEL_PROGRAM>().getInfo<CL_PROGRAM_KERNEL_NAMES>() == "k");
}

TEST_CASE_METHOD(Session, "a launch and a clone each keep the arguments that they were given") {
  const cl::Buffer out = buffer({0});
  cl::Kernel kernel =
      bind(build("kernel void k(global int* out, int digit) { *out = *out * 10 + digit; }"), out, 1);
  const cl::Kernel clone = kernel.clone();
  kernel.setArg(1, 2);
  launch(kernel);
  kernel.setArg(1, 3);
  launch(kernel);
  launch(clone);
  CHECK(read(out) == Ints{231});
}

TEST_CASE_METHOD(Session, "wrong arguments and ranges get their codes") {
  cl::Kernel kernel = bind(build("kernel void k(global int* out, int n, local int* tile) {}", ""));
  const cl::Buffer out = buffer({0});
  CHECK(refusal([&] { kernel.setArg(3, 0); }) == CL_INVALID_ARG_INDEX);
  CHECK(refusal([&] { kernel.setArg(1, 0.0); }) == CL_INVALID_ARG_SIZE);
  CHECK(refusal([&] { kernel.setArg(0, 0); }) == CL_INVALID_ARG_SIZE);
  CHECK(refusal([&] { kernel.setArg(0, 1.5); }) == CL_INVALID_MEM_OBJECT);
  CHECK(refusal([&] { kernel.setArg(2, out); }) == CL_INVALID_ARG_VALUE);
  CHECK(refusal([&] { launch(kernel); }) == CL_INVALID_KERNEL_ARGS);

  kernel = bind(kernel.getInfo<CL_KERNEL_PROGRAM>(), out, 0, cl::Local(65537));
  CHECK(refusal([&] { launch(kernel); }) == CL_OUT_OF_RESOURCES);
  kernel.setArg(2, cl::Local(65536));
  CHECK(refusal([&] { launch(kernel, {64, 64}, {64, 32}); }) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(refusal([&] { launch(kernel, 10, 4); }) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(refusal([&] { queue.enqueueNDRangeKernel(kernel, SIZE_MAX, 2); }) == CL_INVALID_GLOBAL_OFFSET);
  CHECK_NOTHROW(launch(kernel, 0).wait());
  CHECK_NOTHROW(launch(kernel, 1024, 1024).wait());
}
