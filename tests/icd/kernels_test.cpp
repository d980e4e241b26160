#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <cstdio>
#include <map>
#include <numeric>
#include <set>
#include <thread>

#include "tests/icd/session.hpp"

// These run once more with each engine forced.

using Catch::Contains;
using Ints = std::vector<int>;

namespace {

/// For each capability, statements that set `ok`. They run in one group of 64, with i the local id.
const std::map<std::string, const char*> kProbes = {
    {"cl_khr_byte_addressable_store", "((local char*)l)[i] = 1; SYNC; ok = l[3] == 0x01010101;"},
    {"cl_khr_fp16", "half h = 2048 + i % 2; ok = h == 2048;"},
    {"cl_khr_fp64", "ok = (0x1p40 + i) - 0x1p40 == i;"},
    {"__opencl_c_fp64", "ok = sqrt((double)i * i) == i;"},
    {"__opencl_c_int64", "ok = ((long)i << 40) >> 39 == 2 * i;"},
    {"cl_khr_global_int32_base_atomics", "atom_add(g, i); SYNC; ok = *g == 2016;"},
    {"cl_khr_global_int32_extended_atomics", "atom_max(g, i); SYNC; ok = *g == 63;"},
    {"cl_khr_local_int32_base_atomics", "atom_inc(l); SYNC; ok = *l == 64;"},
    {"cl_khr_local_int32_extended_atomics", "atom_or(l, i); SYNC; ok = *l == 63;"},
    {"cl_khr_int64_base_atomics", "atom_add((global long*)g, 1L << 32); SYNC; ok = g[1] == 64;"},
    {"cl_khr_int64_extended_atomics", "atom_max((global long*)g, (long)i << 32); SYNC; ok = g[1] == 63;"},
    {"cl_ext_float_atomics", "ok = UPDATED(global, float, g, sub) == -1008;"},
    {"__opencl_c_ext_fp32_global_atomic_add", "ok = UPDATED(global, float, g, add) == 1008;"},
    {"__opencl_c_ext_fp32_global_atomic_min_max", "ok = UPDATED(global, float, g, max) == 31.5f;"},
    {"__opencl_c_ext_fp32_local_atomic_add", "ok = UPDATED(local, float, l, add) == 1008;"},
    {"__opencl_c_ext_fp32_local_atomic_min_max", "ok = UPDATED(local, float, l, max) == 31.5f;"},
    {"__opencl_c_ext_fp64_global_atomic_add", "ok = UPDATED(global, double, g, add) == 1008;"},
    {"__opencl_c_ext_fp64_global_atomic_min_max", "ok = UPDATED(global, double, g, max) == 31.5f;"},
    {"__opencl_c_ext_fp64_local_atomic_add", "ok = UPDATED(local, double, l, add) == 1008;"},
    {"__opencl_c_ext_fp64_local_atomic_min_max", "ok = UPDATED(local, double, l, max) == 31.5f;"},
    {"cl_khr_extended_bit_ops", "ok = bitfield_extract_unsigned(bit_reverse(i), 31, 1) == i % 2;"},
    {"cl_khr_integer_dot_product", "ok = dot_acc_sat((char4)i, (char4)1, INT_MAX - 1) == INT_MAX - !i;"},
    {"__opencl_c_integer_dot_product_input_4x8bit", "ok = dot((uchar4)200, (char4)-i) == -800 * i;"},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", "ok = dot_4x8packed_us_int(i, 0xFF) == -i;"},
    {"cl_khr_expect_assume", "__builtin_assume(i < 64); ok = __builtin_expect(i, 3) == get_local_id(0);"},
    {"__opencl_c_atomic_order_acq_rel", "ok = COUNTS(memory_order_acq_rel, memory_scope_work_group);"},
    {"__opencl_c_atomic_order_seq_cst", "ok = COUNTS(memory_order_seq_cst, memory_scope_work_group);"},
    {"__opencl_c_atomic_scope_device", "ok = COUNTS(memory_order_relaxed, memory_scope_device);"},
    {"__opencl_c_atomic_scope_all_devices",
     "ok = COUNTS(memory_order_relaxed, memory_scope_all_svm_devices);"},
    {"__opencl_c_generic_address_space",
     "int* p = i % 2 ? (int*)l : (int*)g; ok = (to_local(p) != 0) == i % 2;"},
    {"__opencl_c_program_scope_global_variables",
     "static global int v = 5; atomic_inc(&v); SYNC; ok = v == 69;"},
    {"__opencl_c_work_group_collective_functions", "ok = work_group_scan_exclusive_add(1) == i;"},
    {"__opencl_c_subgroups", "ok = get_sub_group_id() * get_sub_group_size() + lane == i;"},
    {"cl_khr_subgroups", "ok = sub_group_scan_inclusive_add(1) == lane + 1;"},
    {"cl_khr_subgroup_extended_types", "ok = sub_group_broadcast((char2)(1, lane), 3).y == 3;"},
    {"cl_khr_subgroup_non_uniform_vote", "ok = lane < 2 || sub_group_elect() == (lane == 2);"},
    {"cl_khr_subgroup_ballot", "ok = sub_group_ballot(lane < 3).x == 7;"},
    {"cl_khr_subgroup_non_uniform_arithmetic", "ok = lane > 3 || sub_group_non_uniform_reduce_mul(2) == 16;"},
    {"cl_khr_subgroup_shuffle", "ok = sub_group_shuffle_xor(i, 5) == (i ^ 5);"},
    {"cl_khr_subgroup_shuffle_relative", "ok = sub_group_shuffle_up(i, 1) == i - 1 || lane == 0;"},
    {"cl_khr_subgroup_clustered_reduce", "ok = sub_group_clustered_reduce_max(i, 4) == (i | 3);"},
    {"cl_khr_subgroup_rotate", "ok = sub_group_rotate(lane, 1) == (lane + 1) % 32;"},
    {"cl_intel_subgroups", "ok = intel_sub_group_shuffle_down(lane, lane + 32, 2) == lane + 2;"},
    {"cl_intel_subgroups_char",
     "intel_sub_group_block_write_uc((global uchar*)g + i - lane, i); SYNC; ok = ((global uchar*)g)[i] == "
     "i;"},
    {"cl_intel_subgroups_short",
     "((global ushort*)g)[i] = i; SYNC; ok = intel_sub_group_block_read_us2((global ushort*)g).y == lane + "
     "32;"},
    {"cl_intel_subgroups_long",
     "if (i < 32) ((global ulong*)g)[i] = i; SYNC; ok = intel_sub_group_block_read_ul((global ulong*)g) == "
     "lane;"},
};

/// These need more than a kernel's body, and have tests of their own.
const std::set<std::string> kHostExtensions = {"cl_intel_devicelib_assert",
                                               "cl_khr_icd",
                                               "cl_khr_il_program",
                                               "cl_khr_spirv_linkonce_odr",
                                               "cl_khr_spirv_no_integer_wrap_decoration",
                                               "cl_khr_extended_versioning",
                                               "cl_khr_create_command_queue",
                                               "cl_intel_required_subgroup_size",
                                               "cl_intel_unified_shared_memory",
                                               "__opencl_c_pipes",
                                               "cl_khr_3d_image_writes",
                                               "cl_khr_depth_images",
                                               "cl_khr_image2d_from_buffer",
                                               "__opencl_c_images",
                                               "__opencl_c_3d_image_writes",
                                               "__opencl_c_read_write_images"};

constexpr const char* kProbeKernel = R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    #define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
    #define COUNTS(order, scope) \
        (atomic_fetch_add_explicit((global atomic_int*)g, 1, order, scope), SYNC, *g == 64)
    #define UPDATED(space, type, p, how) \
        (atomic_fetch_##how((space atomic_##type*)p, (type)i / 2), SYNC, *(space type*)p)
    kernel void k(global int* out, global int* g) {{
      local int l[64] __attribute__((aligned(8)));
      int i = get_local_id(0), lane = get_sub_group_local_id(), ok;
      l[i] = 0;
      SYNC;
      #if defined({})
      {}
      out[i] = ok;
      #endif
    }})";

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

TEST_CASE_METHOD(Session, "every extension and feature that is advertised works", "[kernels]") {
  std::vector<cl_name_version> advertised = devices[0].getInfo<CL_DEVICE_EXTENSIONS_WITH_VERSION>();
  std::ranges::copy(devices[0].getInfo<CL_DEVICE_OPENCL_C_FEATURES>(), std::back_inserter(advertised));
  for (const cl_name_version& capability : advertised) {
    const std::string name = capability.name;
    if (kHostExtensions.contains(name)) continue;
    INFO(name);
    REQUIRE(kProbes.contains(name));
    const cl::Buffer out = buffer(Ints(64));
    const cl::Buffer scratch = buffer(Ints(64));
    CHECK_NOTHROW(
        launch(bind(build(fmt::format(kProbeKernel, name, kProbes.at(name))), out, scratch), 64, 64));
    CHECK(read(out) == Ints(64, 1));
  }
}

TEST_CASE_METHOD(Session, "the device says which float atomics and dot products it has", "[kernels]") {
  const auto bits = [&](cl_device_info name) {
    cl_bitfield answer = ~0;
    devices[0].getInfo(name, &answer);
    return answer;
  };
  CHECK(bits(CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR) == 3);
  CHECK(bits(0x4231) == 0x70007);  // CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, then double and half.
  CHECK(bits(0x4232) == 0x70007);
  CHECK(bits(0x4233) == 0);
}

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
  Ints in((kItems + 1) * ints);
  std::iota(in.begin(), in.end(), 1);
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
