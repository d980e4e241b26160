#include <fmt/core.h>

#include <algorithm>

#include "tests/icd/session.hpp"

using Catch::Contains;

namespace {

Ints sorted(Ints values) {
  std::sort(values.begin(), values.end());
  return values;
}

class PipeSession : public Session {
 public:
  cl::Pipe pipe(cl_uint capacity, cl_uint packet_size = sizeof(int)) const {
    return {context, packet_size, capacity};
  }

  /// Runs statements that see both ends of the pipe, `from` and `to`, and set `out[i]`.
  Ints run_on(const cl::Pipe& pipe, const std::string& statements, size_t count,
              const cl::NDRange& local = cl::NullRange, const std::string& packet = "int",
              unsigned subgroup_size = 32) const {
    const cl::Program program = build(fmt::format(R"(
      typedef {} Packet;
      __attribute__((intel_reqd_sub_group_size({})))
      kernel void k(read_only pipe Packet from, write_only pipe Packet to, global int* out) {{
        const int i = get_global_id(0);
        {}
      }})",
                                                  packet, subgroup_size, statements));
    const cl::Buffer out = buffer(Ints(count));
    launch(bind(program, pipe, pipe, out), count, local);
    return read(out);
  }
};

}  // namespace

TEST_CASE_METHOD(PipeSession, "a pipe keeps packets in order, round its ring and between launches",
                 "[kernels]") {
  const cl::Pipe ring = pipe(5);
  const std::string send = "int v = 10 + i; out[i] = write_pipe(to, &v) == 0;";
  const std::string receive = "int v = -1; read_pipe(from, &v); out[i] = v;";
  CHECK(run_on(ring, send, 3) == Ints{1, 1, 1});
  CHECK(run_on(ring, receive, 2, 2) == Ints{10, 11});
  CHECK(run_on(ring, send, 6, 6) == Ints{1, 1, 1, 1, 0, 0});
  CHECK(run_on(ring, "out[i] = 10 * get_pipe_num_packets(from) + get_pipe_max_packets(to);", 1) == Ints{55});
  const Ints rest = run_on(ring, receive, 6, 6);
  CHECK(Ints(rest.begin() + 1, rest.end()) == Ints{10, 11, 12, 13, -1});
}

TEST_CASE_METHOD(PipeSession, "a reservation opens to the other end once all before it are committed",
                 "[kernels]") {
  const char* statements = R"(
    if (i > 0) return;
    int v = 7;
    reserve_id_t first = reserve_write_pipe(to, 2), second = reserve_write_pipe(to, 3);
    out[0] = is_valid_reserve_id(reserve_write_pipe(to, 1));
    write_pipe(to, second, 2, &v);
    commit_write_pipe(to, second);
    out[1] = get_pipe_num_packets(from);
    commit_write_pipe(to, first);
    out[2] = get_pipe_num_packets(from);
    first = reserve_read_pipe(from, 1), second = reserve_read_pipe(from, 4);
    read_pipe(from, second, 3, &out[3]);
    commit_read_pipe(from, second);
    out[4] = write_pipe(to, &v) == 0;
    commit_read_pipe(from, first);
    out[5] = write_pipe(to, &v) == 0;
    out[6] = read_pipe(from, &v) == 0;)";
  const cl::Pipe ring = pipe(5);
  // Each round starts one slot further on.
  for (int round = 0; round < 5; ++round) CHECK(run_on(ring, statements, 7) == Ints{0, 0, 5, 7, 0, 1, 1});
}

TEST_CASE_METHOD(PipeSession, "subgroups and work-groups reserve packets together", "[kernels]") {
  const unsigned size = GENERATE(1, 8, 128);
  const auto [group, count, index] = GENERATE(table<const char*, const char*, const char*>({
      {"sub_group", "get_sub_group_size()", "get_sub_group_local_id()"},
      {"work_group", "get_local_size(0)", "get_local_id(0)"},
  }));
  CAPTURE(size, group);
  const std::string statements = fmt::format(R"(
    reserve_id_t id = {0}_reserve_write_pipe(to, {1});
    write_pipe(to, id, {2}, &i);
    {0}_commit_write_pipe(to, id);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (is_valid_reserve_id({0}_reserve_read_pipe(from, 151))) return;
    id = {0}_reserve_read_pipe(from, {1});
    read_pipe(from, id, {2}, &out[i]);
    {0}_commit_read_pipe(from, id);)",
                                             group, count, index);
  const cl::Pipe ring = pipe(157);
  for (int round = 0; round < 2; ++round)
    CHECK(sorted(run_on(ring, statements, 150, 150, "int", size)) == count_from(0, 150));
}

TEST_CASE_METHOD(PipeSession, "no packet is lost or doubled while many use a small pipe", "[kernels]") {
  const char* statements = R"(
    for (bool has_sent = false, has_received = false; !has_received;) {
      if (!has_sent) has_sent = write_pipe(to, &i) == 0;
      if (has_sent) has_received = read_pipe(from, &out[i]) == 0;
    })";
  CHECK(sorted(run_on(pipe(19), statements, 8192, 64)) == count_from(0, 8192));
}

TEST_CASE_METHOD(PipeSession, "a packet may be a struct, in any address space", "[kernels]") {
  const char* statements = R"(
    local Packet shared[4];
    Packet own = {'a', {i, 2, 3}, 0.5f};
    write_pipe(to, &own);
    read_pipe(from, &shared[i]);
    out[i] = shared[i].c + shared[i].v.x + shared[i].v.z + 2 * shared[i].f;)";
  CHECK(run_on(pipe(4, 96), statements, 4, 4, "struct { char c; long3 v; float f; }") ==
        count_from('a' + 4, 4));
}

TEST_CASE_METHOD(PipeSession, "a misused pipe refuses the packet and stays whole", "[kernels]") {
  const char* statements = R"(
    if (i > 0) return;
    int v = 1;
    out[0] = is_valid_reserve_id(CLK_NULL_RESERVE_ID);
    out[1] = write_pipe(to, CLK_NULL_RESERVE_ID, 0, &v);
    commit_write_pipe(to, CLK_NULL_RESERVE_ID);
    out[2] = is_valid_reserve_id(reserve_write_pipe(to, UINT_MAX));
    reserve_id_t id = reserve_write_pipe(to, 2);
    out[3] = write_pipe(to, id, 2, &v);
    commit_write_pipe(to, id);
    commit_write_pipe(to, id);
    commit_read_pipe(from, id);
    out[4] = get_pipe_num_packets(from);)";
  CHECK(run_on(pipe(4), statements, 5) == Ints{0, -1, 0, -1, 2});
  CHECK(run_on(pipe(4), "Packet v = 1; out[i] = write_pipe(to, &v);", 1, 1, "long") == Ints{-1});
}

TEST_CASE_METHOD(PipeSession, "a packet outside its buffer is a fault on the caller's line", "[kernels]") {
  CHECK_THROWS(run_on(pipe(4), "write_pipe(to, &i); read_pipe(from, &out[i + 1]);", 1));
  CHECK_THAT(take_messages(), Contains("[bounds]") && Contains(":6:"));
}

TEST_CASE_METHOD(PipeSession, "a pipe and a pipe parameter describe themselves") {
  const cl::Pipe ring = pipe(9, 12);
  CHECK(ring.getInfo<CL_PIPE_MAX_PACKETS>() == 9);
  CHECK(ring.getInfo<CL_PIPE_PACKET_SIZE>() == 12);
  CHECK(static_cast<const cl::Memory&>(ring).getInfo<CL_MEM_TYPE>() == CL_MEM_OBJECT_PIPE);

  const char* version = GENERATE("-cl-std=CL2.0", "-cl-std=CL3.0");
  const cl::Kernel kernel = bind(build("kernel void k(pipe uint2 a, write_only pipe float b) {}", version));
  CHECK(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(0) == "uint2");
  CHECK(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(0) == CL_KERNEL_ARG_TYPE_PIPE);
  CHECK(kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(0) == CL_KERNEL_ARG_ACCESS_READ_ONLY);
  CHECK(kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(1) == CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
}

TEST_CASE_METHOD(PipeSession, "bad pipes, and pipes in the place of buffers, are refused") {
  const cl_uint largest = devices[0].getInfo<CL_DEVICE_PIPE_MAX_PACKET_SIZE>();
  CHECK(refusal([&] { pipe(0); }) == CL_INVALID_PIPE_SIZE);
  CHECK(refusal([&] { pipe(1, 0); }) == CL_INVALID_PIPE_SIZE);
  CHECK(refusal([&] { pipe(1, largest + 1); }) == CL_INVALID_PIPE_SIZE);
  CHECK(refusal([&] { pipe(CL_UINT_MAX, largest); }) == CL_INVALID_PIPE_SIZE);
  cl_int code = CL_SUCCESS;
  clCreatePipe(context(), CL_MEM_READ_ONLY, 4, 4, nullptr, &code);
  CHECK(code == CL_INVALID_VALUE);

  const cl::Pipe ring = pipe(4);
  const cl::Buffer plain = buffer({0});
  cl::Kernel kernel = bind(build("kernel void k(pipe int a, global int* b) {}"));
  CHECK(refusal([&] { kernel.setArg(0, plain); }) == CL_INVALID_ARG_VALUE);
  CHECK(refusal([&] { kernel.setArg(0, cl::Buffer()); }) == CL_INVALID_ARG_VALUE);
  CHECK(refusal([&] { kernel.setArg(1, ring); }) == CL_INVALID_ARG_VALUE);
  CHECK(refusal([&] { queue.enqueueFillBuffer(cl::Buffer(ring(), true), 0, 0, 4); }) ==
        CL_INVALID_MEM_OBJECT);
  CHECK(clGetPipeInfo(plain(), CL_PIPE_MAX_PACKETS, 0, nullptr, nullptr) == CL_INVALID_MEM_OBJECT);
}
