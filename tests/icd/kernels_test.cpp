#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <cstdio>
#include <thread>

#include "tests/icd/session.hpp"

// These run once more with each engine forced.

using Catch::Contains;

namespace {

/// What `action` writes to a file descriptor.
std::string output_of(int descriptor, const std::function<void()>& action) {
  std::fflush(nullptr);
  const std::unique_ptr<FILE, int (*)(FILE*)> capture(std::tmpfile(), std::fclose);
  const int original = dup(descriptor);
  dup2(fileno(capture.get()), descriptor);
  action();
  dup2(original, descriptor);
  close(original);
  std::string text(4096, '\0');
  text.resize(pread(fileno(capture.get()), text.data(), text.size(), 0));
  return text;
}

/// Rounds upwards and flushes denormals, as some applications do.
void leave_default_float_environment() {
  std::fesetround(FE_UPWARD);
#if defined(__x86_64__)
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#else
  asm volatile("mrs x9, fpcr; orr x9, x9, #1 << 24; msr fpcr, x9" ::: "x9");
#endif
}

bool flushes_denormals() {
  const volatile float smallest_normal = 0x1p-126F;
  const volatile float half = smallest_normal / 2;
  return half == 0;
}

}  // namespace

TEST_CASE_METHOD(Session, "the last work-group may be smaller from OpenCL C 2.0 on", "[kernels]") {
  const char* source = "kernel void k(global int* out) { out[get_global_id(0)] = get_local_size(0); }";
  CHECK(run(build(source), 5, 3) == Ints{3, 3, 3, 2, 2});
  CHECK(refusal([&] { run(build(source, "-cl-std=CL2.0 -cl-uniform-work-group-size"), 5, 3); }) ==
        CL_INVALID_WORK_GROUP_SIZE);
}

TEST_CASE_METHOD(Session, "a subgroup may wait for a later one", "[kernels]") {
  const cl::Program program = build(R"(kernel void k(global atomic_int* out) {
      if (get_sub_group_id() == 0) while (atomic_load(out + 63) == 0) {}
      atomic_store(out + get_global_id(0), 1);
    })");
  CHECK(run(program, 64, 64) == Ints(64, 1));
}

TEST_CASE_METHOD(Session, "a write out of bounds fails its command once, and harms nothing", "[kernels]") {
  cl::Buffer whole = buffer(Ints(64));
  const cl_buffer_region region{128, 8};
  const cl::Buffer part = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  const cl::Kernel kernel =
      bind(build("kernel void k(global int* out) {\n  out[get_global_id(0)] = 1;\n}"), part);
  cl::Event first;
  const std::string printed = output_of(STDERR_FILENO, [&] {
    first = launch(kernel, 8);
    launch(kernel, 8);
    clFinish(queue());
  });
  CHECK_THAT(printed, Catch::Matches("program.cl:2:[0-9]+: error: \\[bounds\\] [^\n]*\n"));
  CHECK_THAT(take_messages(), Catch::StartsWith(printed));
  CHECK(first.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() < 0);

  launch(kernel, 8);
  CHECK(refusal([&] { read(whole); }) == CL_OUT_OF_RESOURCES);
  Ints expected(64);
  expected[32] = expected[33] = 1;
  CHECK(read(whole) == expected);
  CHECK_NOTHROW(launch(kernel, 2).wait());
}

TEST_CASE_METHOD(Session, "a kernel works in the host's own memory, however that is aligned", "[kernels]") {
  constexpr size_t kVectors = 1 << 22;  // Enough for streaming stores.
  Ints host(4 * kVectors + 2);
  const cl::Buffer view(context, CL_MEM_USE_HOST_PTR, kVectors * sizeof(cl_int4), &host[1]);
  launch(bind(build("kernel void k(global int4* out) { out[get_global_id(0)] = 3; }"), view), kVectors);
  launch(bind(build("kernel void k(global int* out) { out[get_global_id(0)] = 3; }"), view), 4 * kVectors);
  CHECK(queue.enqueueMapBuffer(view, CL_TRUE, CL_MAP_READ, 0, 4) == &host[1]);
  CHECK(std::ranges::count(host, 3) == 4 * kVectors);
}

TEST_CASE_METHOD(Session, "printf has reached standard output when its command completes", "[kernels]") {
  const cl::Kernel kernel = bind(build(R"(kernel void k() { printf("%d apples\n", 3); })"));
  CHECK(output_of(STDOUT_FILENO, [&] { launch(kernel).wait(); }) == "3 apples\n");
}

TEST_CASE_METHOD(Session, "a kernel follows pointers into live shared memory only", "[kernels]") {
  auto* cell = static_cast<int*>(clSVMAlloc(context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(int), 0));
  auto* table = static_cast<int**>(clSVMAlloc(context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof(int*), 0));
  table[1] = cell;
  cl::Kernel kernel =
      bind(build("kernel void k(global ulong* link) { *(global int*)*link = 8; }"), table + 1);
  kernel.setSVMPointers(std::vector<void*>{cell});
  launch(kernel).wait();
  CHECK(*cell == 8);

  clSVMFree(context(), cell);
  CHECK(refusal([&] { launch(kernel).wait(); }) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK_THAT(take_messages(), Contains("[bounds]"));
  clSVMFree(context(), static_cast<void*>(table));
}

TEST_CASE_METHOD(Session, "a sub-buffer in shared memory reaches as far as its parent", "[kernels]") {
  void* shared = clSVMAlloc(context(), 0, 256, 0);
  cl::Buffer whole(context, CL_MEM_USE_HOST_PTR, size_t{256}, shared);
  const cl_buffer_region region{128, 4};
  const cl::Buffer part = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  launch(bind(build("kernel void k(global int* part) { part[31] = 5; }"), part));
  CHECK(read(whole).back() == 5);
  clSVMFree(context(), shared);
}

TEST_CASE_METHOD(Session, "the host and a running kernel talk through SVM atomics", "[kernels]") {
  auto* shared =
      static_cast<int*>(clSVMAlloc(context(), CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0));
  launch(bind(build(R"(kernel void k(global atomic_int* turn) {
      atomic_store(turn, 1);
      while (atomic_load(turn) != 2) {}
      atomic_store(turn, 3);
    })"),
              shared));
  queue.flush();
  const std::atomic_ref turn(*shared);
  while (turn != 1) std::this_thread::yield();
  turn = 2;
  queue.finish();
  CHECK(turn == 3);
  clSVMFree(context(), shared);
}

TEST_CASE_METHOD(Session, "the caller's floating-point modes neither matter nor change", "[kernels]") {
  constexpr int kOne = 0x3F800000;
  constexpr int kSmallestNormal = 0x00800000;
  constexpr size_t kCount = 1 << 16;
  std::fenv_t saved;
  std::fegetenv(&saved);
  leave_default_float_environment();
  // One half of the kernel computes with constants, which are folded when it is built.
  const cl::Program program = build(R"(kernel void k(global int* out) {
      size_t i = get_global_id(0);
      float known = 0, loaded = out[i];
      out[i] = as_int(known + 1 + 0x1p-30f) - as_int((known + FLT_MIN) / 2) +
               (as_int(loaded + 1 + 0x1p-30f) - as_int((loaded + FLT_MIN) / 2));
    })");
  const Ints results = run(program, kCount);
  const bool modes_kept = std::fegetround() == FE_UPWARD && flushes_denormals();
  std::fesetenv(&saved);
  CHECK(modes_kept);
  CHECK(std::ranges::count(results, 2 * (kOne - kSmallestNormal / 2)) == kCount);
}

TEST_CASE_METHOD(Session, "wide subgroups move long records, and only those of active lanes", "[kernels]") {
  const unsigned size = GENERATE(32, 128);
  const auto [type, ints] = GENERATE(table<const char*, int>({{"char16", 4}, {"int16", 16}, {"long8", 16}}));
  CAPTURE(size, type);
  const cl::Program program = build(fmt::format(R"(
    __attribute__((intel_reqd_sub_group_size({0})))
    kernel void k(global const {1}* in, global {1}* out) {{
      const size_t i = get_global_id(0);
      const {1} own = in[i];
      if (sub_group_any(i > 0) && i % 7 != 3 && i / 16 != 2) out[i] = ({1})(own.hi, in[i + 1].lo);
    }})",
                                                size, type));
  constexpr int kItems = 200;
  const Ints in = count_from(1, (kItems + 1) * ints);
  Ints expected(kItems * ints);
  for (int i = 0; i < kItems; ++i) {
    if (i % 7 != 3 && i / 16 != 2) std::copy_n(&in[i * ints + ints / 2], ints, &expected[i * ints]);
  }
  const cl::Buffer out = buffer(Ints(expected.size()));
  const cl::Buffer source = buffer(in);
  launch(bind(program, source, out), kItems, kItems);
  CHECK(read(out) == expected);
}

TEST_CASE_METHOD(Session, "a failed assertion is reported and fails its command", "[kernels]") {
  const cl::Kernel kernel = bind(build(R"(
      void __devicelib_assert_fail(constant char*, constant char*, int, constant char*, ulong, ulong, ulong, ulong, ulong, ulong);
      kernel void k() { __devicelib_assert_fail("a < b", "sum.cpp", 12, "add", 1, 2, 3, 4, 5, 6); })"));
  CHECK(refusal([&] { launch(kernel).wait(); }) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK_THAT(
      take_messages(),
      Contains("[assert] sum.cpp:12: add: global id: [1,2,3], local id: [4,5,6] Assertion `a < b` failed"));
}
