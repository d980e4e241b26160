#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "tests/icd/session.hpp"
// After the session, which chooses the version of OpenCL.
#include <CL/cl_icd.h>

using Catch::Contains;

TEST_CASE_METHOD(Session, "the platform is Lockstep, and its dispatch table has no gap") {
  const cl::Platform platform = cl::Platform::getDefault();
  CHECK(platform.getInfo<CL_PLATFORM_NAME>() == "Lockstep");
  CHECK(devices[0].getInfo<CL_DEVICE_NAME>() == "Lockstep");
  CHECK_THAT(devices[0].getInfo<CL_DEVICE_VERSION>(), Catch::StartsWith("OpenCL 3.0 "));
  CHECK(devices[0].getInfo<CL_DEVICE_EXTENSIONS_WITH_VERSION>().front().version == CL_MAKE_VERSION(1, 0, 0));
  for (const char* name :
       {"clCreateProgramWithILKHR", "clCreateCommandQueueWithPropertiesKHR", "clGetKernelSubGroupInfoKHR"}) {
    CHECK(clGetExtensionFunctionAddressForPlatform(platform(), name));
  }
  void* const* slots = *reinterpret_cast<void***>(platform());
  CHECK(std::count(slots, slots + sizeof(cl_icd_dispatch) / sizeof(void*), nullptr) == 0);
}

TEST_CASE_METHOD(Session, "stale, foreign and mistaken handles are refused") {
  cl_mem stale = buffer({1})();
  const cl::Buffer newer = buffer({2});
  CHECK(refusal([&] { check(clRetainMemObject(stale)); }) == CL_INVALID_MEM_OBJECT);
  CHECK_THAT(take_messages(), Contains("clRetainMemObject") && Contains("has been released"));

  // As a later parameter, a handle reaches the driver without the loader reading through it.
  for (cl_mem bad : {stale, reinterpret_cast<cl_mem>(8), reinterpret_cast<cl_mem>(queue()), cl_mem{}}) {
    CHECK(refusal([&] { check(clEnqueueCopyBuffer(queue(), newer(), bad, 0, 0, 4, 0, nullptr, nullptr)); }) ==
          CL_INVALID_MEM_OBJECT);
  }
  cl_event gone = cl::UserEvent(context)();
  CHECK(refusal([&] { check(clEnqueueMarkerWithWaitList(queue(), 1, &gone, nullptr)); }) ==
        CL_INVALID_EVENT_WAIT_LIST);
  CHECK(refusal([&] { read(Session().buffer({1})); }) == CL_INVALID_CONTEXT);
}

TEST_CASE_METHOD(Session, "absent features are refused as OpenCL 3.0 prescribes") {
  CHECK(refusal([&] { cl::DeviceCommandQueue(context, devices[0]); }) == CL_INVALID_QUEUE_PROPERTIES);
}

TEST_CASE_METHOD(Session, "a part of a device runs the programs of the whole") {
  const cl_uint units = devices[0].getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
  std::vector<cl::Device> parts;
  if (units == 1) {
    CHECK_THROWS(devices[0].createSubDevices(equally, &parts));
    return;
  }
  devices[0].createSubDevices(equally, &parts);
  REQUIRE(parts.size() == units);
  CHECK(parts[0].getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>() == 1);
  context = cl::Context({devices[0], parts[1]});
  queue = cl::CommandQueue(context, parts[1]);
  const cl::Program program = build("kernel void k(global int* out) { *out = 4; }");
  CHECK(program.getBuildInfo<CL_PROGRAM_BUILD_STATUS>(parts[1]) == CL_BUILD_SUCCESS);
  CHECK(run(program) == Ints{4});

  const cl_device_partition_property undivided[] = {CL_DEVICE_PARTITION_EQUALLY, units, 0};
  CHECK(clCreateSubDevices(devices[0](), undivided, 0, nullptr, nullptr) == CL_DEVICE_PARTITION_FAILED);
}

TEST_CASE_METHOD(Session, "threads share a context, a queue and a program") {
  const cl::Program program =
      build("kernel void k(global int* sum, global int* step) { atomic_add(sum, *step); }");
  const cl::Buffer sum = buffer({0});
  const auto add_many = [&] {
    for (int i = 0; i < 200; ++i) {
      const cl::Buffer step = buffer({1});
      const cl::Event done = launch(bind(program, sum, step), 8);
      if (i % 7 == 0) done.wait();
    }
  };
  std::array<std::thread, 4> threads;
  for (std::thread& thread : threads) thread = std::thread(add_many);
  for (std::thread& thread : threads) thread.join();
  CHECK(read(sum) == Ints{4 * 200 * 8});
}

TEST_CASE_METHOD(Session, "a child that is forked during a call cannot even make a context") {
  const auto try_in_child = [](cl_event, cl_int, void* wait_status) {
    const pid_t child = fork();
    if (child == 0) {
      cl_int code = CL_SUCCESS;
      clCreateContextFromType(nullptr, CL_DEVICE_TYPE_GPU, nullptr, nullptr, &code);
      _exit(-code);
    }
    waitpid(child, static_cast<int*>(wait_status), 0);
  };
  int wait_status = 0;
  cl::UserEvent event(context);
  event.setCallback(CL_COMPLETE, try_in_child, &wait_status);
  event.setStatus(CL_COMPLETE);
  CHECK(WEXITSTATUS(wait_status) == -CL_OUT_OF_RESOURCES);
}
