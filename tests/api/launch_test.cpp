#include <array>
#include <catch2/catch.hpp>
#include <complex>
#include <numeric>
#include <thread>

#include "lockstep/lockstep.hpp"
#include "tests/api/errors.hpp"

namespace lockstep {
namespace {

constexpr const char* kSource = R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void copy(global const int* in, global int* out) { out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void scale(global float* data, float factor) { data[get_global_id(0)] *= factor; }
kernel void integers(global long* out, char a, ushort b, int c, ulong d) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = d;
}
typedef struct { char tag; double weight; float3 position; } Particle;
kernel void move(global Particle* all, Particle first, float3 step, half factor) {
  all[0] = first;
  all[0].position += step * (float)factor;
}
kernel void conjugate(global float2* z) { z[get_global_id(0)].y *= -1; }
kernel void place(global int* out) {
  out[get_global_linear_id()] = get_global_id(1) * 100 + get_global_id(0) + get_local_size(0) * 10000;
}
kernel void reverse(global int* data, local int* tile) {
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void optional(constant int* in, global void* out) { *(global int*)out = in ? *in : -1; }
kernel void greet() { printf("hello %d\n", 7); }
)";

struct Particle {
  char tag;
  double weight;
  float3 position;
};

Kernel kernel(std::string_view name, Engine engine = Engine::Auto) {
  static const Program program = Program::from_source(Device(Config{}), kSource);
  return program.on(Device({.engine = engine})).kernel(name);
}

TEST_CASE("extents and indices are row-major") {
  constexpr extent kShape(2, 3, 4);
  STATIC_REQUIRE(kShape.size() == 24);
  STATIC_REQUIRE(kShape.offset_of({1, 2, 3}) == 23);
  STATIC_REQUIRE(index(1, 2) + index(3, 4) == index(4, 6));
  STATIC_REQUIRE(kShape.contains({1, 2, 3}));
  STATIC_REQUIRE(!kShape.contains(index(0, 0, 0) - index(0, 1, 0)));
  CHECK_REFUSES(Error, extent(4, -2), "the length -2");
  CHECK_REFUSES(Error, extent(size_t{1} << 40, size_t{1} << 40), "2^64");
}

TEST_CASE("a view wraps memory in place, or owns some") {
  std::vector<int> storage(6);
  const array_view matrix(extent(2, 3), storage);
  matrix(1, 2) = 5;
  CHECK(&matrix[{1, 2}] == &storage[5]);
  CHECK(array_view<const int, 2>(matrix).at({1, 2}) == 5);
  CHECK(array_view(3, storage.data() + 3).at(2) == 5);
  CHECK(matrix.reinterpret_as<int2>()[2][1] == 5);

  const array_view<int> tail = array_view<int, 2>({100, 100}).view_as(extent(10'000)).section(9'990, 10);
  CHECK(std::ranges::count(tail, 0) == 10);

  STATIC_REQUIRE(!std::is_constructible_v<array_view<const int>, std::vector<int>>);
  STATIC_REQUIRE(!std::is_constructible_v<array_view<int>, const std::vector<int>&>);
  STATIC_REQUIRE(!std::is_constructible_v<array_view<int>, array_view<const int>>);
  CHECK_REFUSES(Error, array_view<int>(7, storage), "7 elements cannot wrap a container of 6");
  CHECK_REFUSES(Error, matrix.at({2, 0}), "outside");
  CHECK_REFUSES(Error, matrix.view_as(extent(7)), "cannot be viewed");
  CHECK_REFUSES(Error, tail.section(8, 3), "do not fit");
  CHECK_THROWS_AS(array_view<int>(size_t{1} << 62), std::bad_alloc);
}

TEST_CASE("the host and kernels see each other's writes") {
  const Kernel scale = kernel("scale", GENERATE(Engine::Interpreter, Engine::Jit));
  std::array<float, 3> storage = {1, 2, 3};
  const array_view data(storage);
  parallel_for_each(data.extent(), scale, data, 2.0F);
  CHECK(data[2] == 6);
  data[0] = 10;
  parallel_for_each(2, scale, data, 3.0F);
  parallel_for_each(0, scale, array_view<float>(), 3.0F);
  CHECK(storage == std::array<float, 3>{30, 12, 6});
}

TEST_CASE("the last dimension is the kernel's first") {
  const array_view<int, 2> out({4, 6});
  out.discard_data();
  parallel_for_each(out.extent().tile(2, 4), kernel("place"), out);
  CHECK(out(3, 1) == 4'03'01);
  CHECK(out(1, 5) == 2'01'05);
}

TEST_CASE("arguments of every kind reach the kernel") {
  const Engine engine = GENERATE(Engine::Interpreter, Engine::Jit);

  const array_view<int64_t> numbers(4);
  parallel_for_each(1, kernel("integers", engine), numbers, -128, size_t{65535}, int8_t{-3}, 9);
  CHECK(std::ranges::equal(numbers, std::array{-128, 65535, -3, 9}));

  const array_view<Particle> particles(1);
  parallel_for_each(1, kernel("move", engine), particles, Particle{'p', 0.25, {1, 2, 3}}, float3{2, 4, 6},
                    half(0.5));
  CHECK(particles[0].weight == 0.25);
  CHECK(particles[0].position == float3{2, 4, 6});

  std::vector<std::complex<float>> z = {{1, 2}};
  parallel_for_each(1, kernel("conjugate", engine), array_view(z));
  CHECK(z[0].imag() == -2);
  parallel_for_each(1, kernel("conjugate", engine), array_view(z).reinterpret_as<float>());
  CHECK(z[0].imag() == 2);

  std::vector<int> data = {0, 1, 2, 3, 4, 5};
  parallel_for_each(extent(6).tile(3), kernel("reverse", engine), array_view(data), local_array<int>(3));
  CHECK(data == std::vector{2, 1, 0, 5, 4, 3});
  parallel_for_each(1, kernel("optional", engine), nullptr, array_view(data));
  CHECK(data[0] == -1);
}

TEST_CASE("a mistyped argument is refused with the declaration") {
  const array_view<int> ints(4);
  const array_view<float> floats(4);
  const array_view<int64_t> longs(4);
  const auto refusal = [](std::string_view name, const auto&... arguments) {
    return message_of<LaunchError>([&] { parallel_for_each(1, kernel(name), arguments...); });
  };
  using Catch::Contains;
  CHECK(refusal("copy", floats, ints) ==
        "argument 0 (in) of kernel copy is declared 'global const int* in', but was given array_view<float>");
  CHECK(refusal("copy", ints) ==
        "kernel copy(global const int* in, global int* out) takes 2 arguments, but was given 1");
  CHECK_THAT(refusal("copy", ints, array_view<uint32_t>(4)), Contains("given array_view<uint>"));
  CHECK_THAT(refusal("copy", ints, array_view<const int>(ints)), Contains("given array_view<const int>"));
  CHECK_THAT(refusal("copy", ints, 0), Contains("given a value of type int"));
  CHECK_THAT(refusal("copy", ints, local_array<int>(1)), Contains("given local_array<int>"));
  CHECK_THAT(refusal("scale", floats, 2.0), Contains("'float factor', but was given a value of type double"));
  CHECK_THAT(refusal("scale", floats, 2), Contains("type int"));
  CHECK_THAT(refusal("scale", floats, float2{}), Contains("type float2"));
  CHECK_THAT(refusal("scale", floats, floats), Contains("given array_view<float>"));
  CHECK_THAT(refusal("integers", longs, 128, 0, 0, 0), Contains("128, which does not fit"));
  CHECK_THAT(refusal("integers", longs, 0, 0, 0, -1), Contains("-1, which does not fit"));
  CHECK_THAT(refusal("integers", longs, 0, 0, 1.0F, 0), Contains("type float"));
  CHECK_THAT(refusal("move", array_view<std::array<int, 3>>(1), Particle{}, float3{}, half{}),
             Contains("(32 bytes), but was given array_view<struct of 12 bytes>"));
  CHECK_THAT(refusal("move", array_view<Particle>(1), Particle{}, float4{}, half{}), Contains("type float4"));
  CHECK_THAT(refusal("reverse", ints, ints), Contains("'local int* tile'"));
  CHECK_THAT(refusal("reverse", ints, local_array<float>(1)), Contains("local_array<float>"));
  CHECK_THAT(refusal("reverse", ints, local_array<int>(1 << 20)), Contains("bytes of local memory"));
  CHECK_THAT(refusal("reverse", ints, local_array<int>((size_t{1} << 62) + 1)), Contains("elements"));
  CHECK_REFUSES(LaunchError, parallel_for_each(extent(4096).tile(2048), kernel("place"), ints),
                "limit of 1024");
}

TEST_CASE("a wild write throws, and a wild read is reported") {
  const Kernel copy = kernel("copy", GENERATE(Engine::Interpreter, Engine::Jit));
  std::vector<int> in = {1, 2, 3, 4};
  std::vector<int> out(4, -1);

  CHECK_REFUSES(KernelFault, parallel_for_each(4, copy, array_view(in), array_view(out).section(0, 3)),
                "program.cl:2:");
  CHECK(out == std::vector{1, 2, 3, -1});

  const LaunchResult read = parallel_for_each(4, copy, array_view(2, in), array_view(out));
  REQUIRE(read.diagnostics.size() == 1);
  CHECK(read.diagnostics[0].kind == "bounds");
  CHECK(out == std::vector{1, 2, 0, 0});

  const LaunchResult tried = try_parallel_for_each(4, copy, array_view(in), array_view<int>());
  REQUIRE(tried.diagnostics.size() == 1);
  CHECK(tried.diagnostics[0].fails_launch);
}

TEST_CASE("a view is held to the profile's limits") {
  const Program program = Program::from_source(Device({.profile = "nvidia"}), kSource);
  CHECK_REFUSES(LaunchError,
                parallel_for_each(1, program.kernel("optional"), array_view<int>(20'000), nullptr),
                "a constant buffer of 80000 bytes, and the device allows 65536");
}

TEST_CASE("the result holds what the kernel printed") {
  CHECK(try_parallel_for_each(1, kernel("greet")).printed == "hello 7\n");
}

TEST_CASE("each work-item runs once in every launch, while other widths are tried") {
  const Kernel scale = kernel("scale");
  std::vector<float> data(1 << 22, 1);
  for (int round = 0; round < 1200; ++round)
    parallel_for_each(data.size(), scale, array_view(data), round % 200 < 100 ? 2.0F : 0.5F);
  CHECK(std::ranges::count(data, 1) == 1 << 22);
}

TEST_CASE("threads share a kernel") {
  const Kernel scale = kernel("scale");
  std::vector<float> data(4000, 1);
  std::vector<std::jthread> threads;
  for (const int part : {0, 1, 2, 3}) {
    threads.emplace_back([&, part] {
      for (int round = 0; round < 20; ++round)
        parallel_for_each(1000, scale, array_view(data).section(1000 * part, 1000), 2.0F);
    });
  }
  threads.clear();
  CHECK(std::ranges::count(data, 1 << 20) == 4000);
}

}  // namespace
}  // namespace lockstep
