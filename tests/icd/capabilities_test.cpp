#include <fmt/core.h>

#include <map>
#include <set>

#include "tests/icd/session.hpp"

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
