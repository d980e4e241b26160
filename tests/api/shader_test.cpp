#include <array>
#include <numeric>

#include "lockstep/testing.hpp"
#include "tests/api/errors.hpp"

namespace lockstep::testing {
namespace {

Kernel shader(const std::string& source, const std::string& options = {}) {
  return Program::from_glsl(Device(), "#version 450\n" + source, options).kernel("main");
}

const Kernel& scale() {
  static const Kernel kernel = shader(R"(
    layout(local_size_x_id = 0) in;
    layout(constant_id = 1) const bool NEGATES = false;
    layout(binding = 0) readonly buffer Input { float x[]; };
    layout(binding = 1) buffer Output { float y[]; };
    layout(push_constant) uniform Constants { float factor; uint n; };
    void main() {
      uint i = gl_GlobalInvocationID.x;
      if (i < n) y[i] = (NEGATES ? -factor : factor) * x[i] + SHIFT;
    })",
                                      "-D SHIFT=1");
  return kernel;
}

TEST_CASE("a shader's arguments go by position, name or slot") {
  const std::vector<float> input = {1, 2, 3, 4};
  std::vector<float> output(4);
  const array_view x(input);
  const array_view y(output);
  struct Constants {
    float factor;
    uint32_t n;
  };

  SECTION("members by position") { parallel_for_each(4, scale(), x, y, -2.0F, 3); }
  SECTION("a block as a struct") { parallel_for_each(4, scale(), x, y, Constants{-2, 3}); }
  SECTION("a tile sets the work-group size") {
    parallel_for_each(extent(4).tile(2), scale(), x, y, -2.0F, 3);
  }
  SECTION("by name") {
    parallel_for_each(groups(2), scale(), arg("n", 3), arg("y", y), arg("0.0", x), arg("factor", 2.0F),
                      arg("local_size_x", 2), arg("NEGATES", true));
  }
  CHECK(output == std::vector<float>{-1, -3, -5, 0});
}

TEST_CASE("a shader's bad arguments are refused by name") {
  const array_view<float> x(4);
  CHECK_REFUSES(LaunchError, parallel_for_each(4, scale(), x, x), "push constant block 'Constants'");
  CHECK_REFUSES(LaunchError, parallel_for_each(4, scale(), x, x, 2.0, 3),
                "'float factor', but was given a value of type double");
  CHECK_REFUSES(LaunchError, parallel_for_each(4, scale(), x, x, 2.0F, -3), "member 'n'");
  CHECK_REFUSES(LaunchError, parallel_for_each(4, scale(), x, x, 2.0F, int64_t{1} << 32), "(4294967296)");
  CHECK_REFUSES(LaunchError, parallel_for_each(4, scale(), array_view<int>(4), x, 2.0F, 3), "'Input' (0.0)");
  CHECK_REFUSES(LaunchError, parallel_for_each(4, scale(), x, x, x.section(0, 1).reinterpret_as<uint8_t>()),
                "needs at least 8 bytes");
  CHECK_REFUSES(LaunchError, parallel_for_each(4, scale(), arg("z", x)), "no argument 'z'");
  CHECK_REFUSES(LaunchError, parallel_for_each(4, scale(), x, x, 2.0F, 3, arg("local_size_x", 3)),
                "does not divide");
  CHECK_REFUSES(BuildError, shader("void main() { oops; }"), "shader.comp:2: error: 'oops'");
  CHECK_THROWS_AS(parallel_for_each(4, scale(), x, x.section(0, 2), 2.0F, 3), KernelFault);
}

TEST_CASE("members are laid out for a shader and copied back") {
  const Kernel kernel = shader(R"(
    layout(binding = 0) uniform Camera { mat3 turn; vec3 shift; float weights[2]; };
    layout(binding = 1) buffer Cloud { uint count; vec3 points[]; };
    void main() {
      for (count = 0; count < points.length(); ++count) points[count] = turn * points[count] + weights[1] * shift;
    })");
  std::vector<float3> points = {{1, 2, 3}, {4, 5, 6}};
  const array_view<uint32_t> count(1);
  parallel_for_each(1, kernel, arg("turn", std::array<float, 9>{0, 1, 0, 0, 0, 1, 1, 0, 0}),
                    arg("shift", float3{1, 0, 0}), arg("weights", std::array{0.0F, 10.0F}),
                    arg("count", count), arg("points", array_view(points)));
  CHECK(count[0] == 2);
  CHECK(points == std::vector<float3>{{13, 1, 2}, {16, 4, 5}});
}

TEST_CASE("a view can be a shader's image, or the target of its address") {
  const Kernel kernel = shader(R"(
    #extension GL_EXT_buffer_reference : require
    layout(local_size_x = 3, local_size_y = 2) in;
    layout(binding = 0, rgba8) readonly uniform image2D picture;
    layout(buffer_reference) buffer Floats { float values[]; };
    layout(push_constant) uniform Constants { Floats greens; };
    void main() {
      greens.values[gl_LocalInvocationIndex] = imageLoad(picture, ivec2(gl_LocalInvocationID)).g;
    })");
  const array_view<uchar4, 2> picture(extent(2, 3));
  picture(1, 0) = {0, 255, 0, 0};
  std::vector<float> greens(6, -1);
  parallel_for_each(groups(1), kernel, picture, arg("greens", array_view(greens)));
  CHECK(greens == std::vector<float>{0, 0, 0, 1, 0, 0});
  CHECK_REFUSES(LaunchError, parallel_for_each(groups(1), kernel, array_view<float4, 2>(extent(2, 3))),
                "rgba8");
}

TEST_CASE("the kit runs GLSL snippets") {
  const Subgroup subgroup = GENERATE(every_size()).glsl();
  const array_view<int> table(1);
  table[0] = 100;
  const auto results =
      subgroup.input("x", 2)
          .input("unused", 0.5F)
          .memory("table", table)
          .memory("scratch", local_array<int>(128))
          .preamble("int twice(int n) { return 2 * n; }")
          .active([](unsigned lane) { return lane % 2 == 0; })
          .run<int>("scratch[lane] = table[0]; return twice(subgroupAdd(x)) + scratch[lane];");
  CHECK_THAT(results, lanes_equal(100 + 4 * static_cast<int>((subgroup.size() + 1) / 2)));
  CHECK_REFUSES(BuildError, subgroup.run<int>("int a = 1;\nreturn b;"), "snippet:2: error: 'b'");
}

TEST_CASE("the kit finds that a shader assumes 32 lanes") {
  const auto sums_with = [](const std::string& options) {
    return sweep([&](const Device& device) {
      const array_view<int> values(256);
      const array_view<int> sums(2);
      std::iota(values.begin(), values.end(), 0);
      const Program program = Program::from_file(device, LOCKSTEP_EXAMPLES "/group_sum.comp", options);
      parallel_for_each(groups(2), program.kernel("main"), values, sums);
      return sums;
    });
  };
  CHECK_THAT(sums_with(""), same_at_every_size());
  CHECK_THAT(sums_with("-DLANES=32"), !same_at_every_size());
}

}  // namespace
}  // namespace lockstep::testing
