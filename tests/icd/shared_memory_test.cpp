#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <thread>

#include "tests/icd/session.hpp"

using Catch::Contains;

#define USM(name) reinterpret_cast<name##_fn>(find_function(#name))

namespace {

void* find_function(const char* name) {
  void* address = clGetExtensionFunctionAddressForPlatform(cl::Platform::getDefault()(), name);
  REQUIRE(address != nullptr);
  return address;
}

struct Usm : Session {
  int* allocate(cl_uint type, size_t count, cl_mem_alloc_flags_intel flags = 0, cl_uint alignment = 0) const {
    const cl_mem_properties_intel list[] = {CL_MEM_ALLOC_FLAGS_INTEL, flags, 0};
    const size_t size = count * sizeof(int);
    cl_int code = CL_SUCCESS;
    void* block = nullptr;
    if (type == CL_MEM_TYPE_HOST_INTEL) {
      block = USM(clHostMemAllocINTEL)(context(), list, size, alignment, &code);
    } else {
      const auto function =
          type == CL_MEM_TYPE_DEVICE_INTEL ? USM(clDeviceMemAllocINTEL) : USM(clSharedMemAllocINTEL);
      block = function(context(), devices[0](), list, size, alignment, &code);
    }
    check(code);
    return static_cast<int*>(block);
  }

  void release(void* block) const { check(USM(clMemFreeINTEL)(context(), block)); }

  template <class T>
  T info(const void* pointer, cl_mem_info_intel name) const {
    T answer[1] = {};
    check(USM(clGetMemAllocInfoINTEL)(context(), pointer, name, sizeof answer, static_cast<void*>(answer),
                                      nullptr));
    return answer[0];
  }

  cl::Kernel with_pointer(const char* source, const void* pointer) const {
    cl::Kernel kernel = bind(build(source));
    check(USM(clSetKernelArgMemPointerINTEL)(kernel(), 0, pointer));
    return kernel;
  }

  void check_faults(const cl::Kernel& kernel) {
    CHECK(refusal([&] { launch(kernel).wait(); }) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CHECK_THAT(take_messages(), Contains("[bounds]"));
  }
};

constexpr const char* kIncrement = "kernel void k(global int* p) { atomic_inc(p + get_global_id(0)); }";

}  // namespace

TEST_CASE_METHOD(Usm, "each kind of USM is described, filled, computed on, copied and freed", "[kernels]") {
  const cl_uint type = GENERATE(CL_MEM_TYPE_HOST_INTEL, CL_MEM_TYPE_DEVICE_INTEL, CL_MEM_TYPE_SHARED_INTEL);
  int* block = allocate(type, 4, CL_MEM_ALLOC_WRITE_COMBINED_INTEL);
  CHECK(info<cl_uint>(block + 3, CL_MEM_ALLOC_TYPE_INTEL) == type);
  CHECK(info<cl_uint>(block + 4, CL_MEM_ALLOC_TYPE_INTEL) == CL_MEM_TYPE_UNKNOWN_INTEL);
  CHECK(info<void*>(block + 1, CL_MEM_ALLOC_BASE_PTR_INTEL) == block);
  CHECK(info<size_t>(block, CL_MEM_ALLOC_SIZE_INTEL) == 16);
  CHECK(info<cl_bitfield>(block, CL_MEM_ALLOC_FLAGS_INTEL) == CL_MEM_ALLOC_WRITE_COMBINED_INTEL);
  CHECK(info<cl_device_id>(block, CL_MEM_ALLOC_DEVICE_INTEL) ==
        (type == CL_MEM_TYPE_HOST_INTEL ? nullptr : devices[0]()));

  const int pattern = 6;
  Ints copy(4);
  cl::Event copied;
  check(USM(clEnqueueMemsetINTEL)(queue(), block, 1, 2, 0, nullptr, nullptr));
  check(USM(clEnqueueMemFillINTEL)(queue(), block + 1, &pattern, 4, 12, 0, nullptr, nullptr));
  check(USM(clEnqueueMigrateMemINTEL)(queue(), block, 16, 0, 0, nullptr, nullptr));
  check(USM(clEnqueueMemAdviseINTEL)(queue(), block, 16, 0, 0, nullptr, nullptr));
  const cl::Kernel kernel = with_pointer(kIncrement, block + 2);
  launch(kernel, 2);
  check(USM(clEnqueueMemcpyINTEL)(queue(), CL_TRUE, copy.data(), block, 16, 0, nullptr, &copied()));
  CHECK(copy == Ints{0x0101, 6, 7, 7});
  CHECK(copied.getInfo<CL_EVENT_COMMAND_TYPE>() == CL_COMMAND_MEMCPY_INTEL);
  check_faults(with_pointer(kIncrement, block + 4));

  release(block);
  CHECK(info<void*>(block, CL_MEM_ALLOC_BASE_PTR_INTEL) == nullptr);
  CHECK(refusal([&] { launch(kernel); }) == CL_INVALID_KERNEL_ARGS);
}

TEST_CASE_METHOD(Usm, "invalid USM calls are refused") {
  constexpr cl_uint kShared = CL_MEM_TYPE_SHARED_INTEL;
  constexpr cl_bitfield kOnHost = CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  CHECK(refusal([&] { allocate(kShared, 0); }) == CL_INVALID_BUFFER_SIZE);
  CHECK(refusal([&] { allocate(kShared, 1, 0, 24); }) == CL_INVALID_VALUE);
  CHECK(refusal([&] { allocate(kShared, 1, 0, 128 << 10); }) == CL_INVALID_VALUE);
  CHECK(refusal([&] { allocate(CL_MEM_TYPE_DEVICE_INTEL, 1, kOnHost); }) == CL_INVALID_PROPERTY);
  CHECK(refusal([&] { allocate(kShared, 1, kOnHost | CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL); }) ==
        CL_INVALID_PROPERTY);

  int* block = allocate(kShared, 4, kOnHost);
  const auto copy = [&](size_t size) {
    check(USM(clEnqueueMemcpyINTEL)(queue(), CL_TRUE, block + 1, block, size, 0, nullptr, nullptr));
  };
  CHECK(refusal([&] { copy(8); }) == CL_MEM_COPY_OVERLAP);
  CHECK(refusal([&] { copy(16); }) == CL_INVALID_VALUE);
  CHECK(refusal([&] { release(block + 1); }) == CL_INVALID_VALUE);
  release(block);
  CHECK(refusal([&] { release(block); }) == CL_INVALID_VALUE);
  void* svm = clSVMAlloc(context(), 0, 4, 0);
  CHECK(refusal([&] { release(svm); }) == CL_INVALID_VALUE);
  clSVMFree(context(), svm);
}

TEST_CASE_METHOD(Usm, "a blocking free waits for a kernel that got the block in a struct", "[kernels]") {
  struct {
    int* from;
    int* to;
  } const link{allocate(CL_MEM_TYPE_SHARED_INTEL, 1), allocate(CL_MEM_TYPE_HOST_INTEL, 1)};
  *link.from = 9;
  cl::Kernel kernel = bind(build(R"(typedef struct { global int* from; global int* to; } Link;
                                    kernel void k(Link link) { *link.to = *link.from; })"),
                           link);
  const cl_bool yes = CL_TRUE;
  check(clSetKernelExecInfo(kernel(), CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof yes, &yes));
  check(clSetKernelExecInfo(kernel(), CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof(void*),
                            static_cast<const void*>(&link.to)));
  const cl::Event event = launch(kernel);
  check(USM(clMemBlockingFreeINTEL)(context(), link.from));
  CHECK(*link.to == 9);
  CHECK(event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE);
  release(link.to);
}

TEST_CASE_METHOD(Usm, "a blocking free waits for a queue that has been released") {
  int* block = allocate(CL_MEM_TYPE_SHARED_INTEL, 1);
  *block = 9;
  const cl::Buffer out = buffer({0});
  const cl::Kernel kernel = bind(build("kernel void k(global int* out, ulong p) { *out = *(global int*)p; }"),
                                 out, reinterpret_cast<cl_ulong>(block));
  cl::UserEvent gate(context);
  const std::vector<cl::Event> wait_list = {gate};
  cl::CommandQueue(context, devices[0])
      .enqueueNDRangeKernel(kernel, cl::NullRange, 1, cl::NullRange, &wait_list);
  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    gate.setStatus(CL_COMPLETE);
  });
  check(USM(clMemBlockingFreeINTEL)(context(), block));
  CHECK(read(out) == Ints{9});
}

TEST_CASE_METHOD(Usm, "a kernel that is handed a system pointer follows others", "[kernels]") {
  struct Node {
    Node* next;
    int value;
  };
  const auto last = std::make_unique<Node>(nullptr, 1);
  Node first{last.get(), 2};
  launch(with_pointer(R"(typedef struct Node { global struct Node* next; int value; } Node;
                         kernel void k(global Node* n) { for (; n; n = n->next) n->value *= 10; })",
                      &first))
      .wait();
  CHECK(Ints{first.value, last->value} == Ints{20, 10});
}

TEST_CASE_METHOD(Usm, "an unknown address is a fault until a setting says otherwise", "[kernels]") {
  int cell = 0;
  cl::Kernel kernel =
      bind(build("kernel void k(ulong p) { ++*(global int*)p; }"), reinterpret_cast<cl_ulong>(&cell));
  check_faults(kernel);
  kernel.enableFineGrainedSystemSVM(true);
  launch(kernel).wait();
  kernel.enableFineGrainedSystemSVM(false);
  CHECK(refusal([&] { launch(kernel).wait(); }) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  kernel.setSVMPointers(std::vector<void*>{&cell});
  launch(kernel).wait();
  CHECK(cell == 2);
}

TEST_CASE_METHOD(Usm, "known and freed memory keeps its bounds beside a system pointer", "[kernels]") {
  int* block = allocate(CL_MEM_TYPE_SHARED_INTEL, 1);
  int cells[2] = {};
  int* table[] = {cells, block};
  const cl::Kernel second = with_pointer(
      "kernel void k(global ulong* p) { ((global int*)p[0])[1] = 1; ((global int*)p[1])[1] = 1; }",
      static_cast<void*>(table));
  check_faults(second);
  CHECK(cells[1] == 1);
  for (const std::string space : {"local", "private"}) {
    const std::string source = "kernel void k(global ulong* p) { " + space +
                               " int a[2]; *(volatile global ulong*)p = (ulong)(generic int*)a;"
                               "((generic int*)*(volatile global ulong*)p)[2] = 1; }";
    check_faults(with_pointer(source.c_str(), static_cast<void*>(table)));
  }
  release(block);
  check_faults(with_pointer(kIncrement, block));
  check_faults(
      with_pointer("kernel void k(global ulong* p) { *(global int*)p[1] = 1; }", static_cast<void*>(table)));
  check_faults(with_pointer(kIncrement, reinterpret_cast<void*>(0x2000)));
}

TEST_CASE_METHOD(Usm, "idle lanes read nothing past the end of system memory", "[kernels]") {
  const size_t page = sysconf(_SC_PAGESIZE);
  auto* pages =
      static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(pages + page, page, PROT_NONE) == 0);
  const std::span values(reinterpret_cast<int*>(pages + page) - 5, 5);
  std::iota(values.begin(), values.end(), 1);
  const std::string body =
      GENERATE("if (x < 5) out[x] = p[x];", "if (x < 5) out[x] = p[min(x, out[63] + 4)];",
               "if (get_global_id(1) == 0 && x < 5) out[x] = p[get_global_id(1) * 5] + x;");
  const std::string source =
      "kernel void k(constant int* p, global int* out) { int x = get_global_id(0); " + body + "}";
  cl::Kernel kernel = with_pointer(source.c_str(), values.data());
  const cl::Buffer out = buffer(Ints(64));
  kernel.setArg(1, out);
  const bool has_rows = body.find("id(1)") != std::string::npos;
  launch(kernel, has_rows ? cl::NDRange(8, 8) : cl::NDRange(64));
  CHECK(std::ranges::equal(std::span<const int>(read(out)).first(5), values));
  munmap(pages, 2 * page);
}

TEST_CASE_METHOD(Usm, "a struct's pointers and integers are followed from launch to launch", "[kernels]") {
  struct {
    int* from;
    int* to;
    cl_long step;
  } job{allocate(CL_MEM_TYPE_SHARED_INTEL, 4, 0, 4096), allocate(CL_MEM_TYPE_SHARED_INTEL, 4), 1};
  CHECK(reinterpret_cast<uintptr_t>(job.from) % 4096 == 0);
  cl::Kernel kernel = bind(build(R"(typedef struct { global int* from; global int* to; long step; } Job;
      kernel void k(Job job) { job.from[0] += 1; job.to[job.step] += 10; job.from[0] += job.from[1]; })"));
  const auto set = [&] { check(clSetKernelArg(kernel(), 0, sizeof job, &job)); };
  set();
  launch(kernel).wait();
  CHECK(Ints{job.from[0], job.to[1]} == Ints{1, 10});

  job.to = job.from + 3;
  job.step = -2;
  set();
  launch(kernel).wait();
  CHECK(Ints{job.from[0], job.from[1]} == Ints{12, 10});
  job.step = 1;
  set();
  check_faults(kernel);

  int plain[2] = {};
  job.to = plain;
  set();
  CHECK(refusal([&] { launch(kernel).wait(); }) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  const cl_bool allowed = CL_TRUE;
  check(clSetKernelExecInfo(kernel(), CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, sizeof allowed,
                            &allowed));
  launch(kernel).wait();
  CHECK(plain[1] == 10);
}

TEST_CASE_METHOD(Usm, "each pointer in a table has its own bounds, for as long as its block lives",
                 "[kernels]") {
  int* blocks[] = {allocate(CL_MEM_TYPE_SHARED_INTEL, 512), allocate(CL_MEM_TYPE_SHARED_INTEL, 2)};
  const cl::Buffer table(context, CL_MEM_COPY_HOST_PTR, sizeof blocks, static_cast<void*>(blocks));
  const cl::Program program = build(R"(kernel void k(global ulong* table, int second) {
      int i = get_global_id(0);
      ++((global int*)table[i % 200 == second])[i]; })");
  launch(bind(program, table, -1), 512).wait();
  CHECK(refusal([&] { launch(bind(program, table, 1), 512).wait(); }) ==
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK_THAT(take_messages(), Contains("at byte 804 of an allocation (8 bytes)"));
  CHECK(Ints{blocks[0][1], blocks[0][201], blocks[0][511], blocks[1][1]} == Ints{1, 1, 2, 1});
  release(blocks[0]);
  CHECK(refusal([&] { launch(bind(program, table, -1)).wait(); }) ==
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}
