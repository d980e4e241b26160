#include <cmath>
#include <numeric>

#include "lockstep/testing.hpp"

// Needs only what Catch2 2 and 3 have in common.

namespace lockstep::testing {
namespace {

/// What a failed CHECK_THAT prints after "with expansion".
std::string failure(const auto& subject, const auto& matcher) {
  if (matcher.match(subject)) return "it matched";
  return Catch::Detail::stringify(subject) + ' ' + matcher.toString();
}

bool contains(const std::string& text, const char* part) {
  UNSCOPED_INFO(text);
  return text.find(part) != std::string::npos;
}

template <class Generator>
std::string names(Generator generator) {
  std::string all;
  do {
    all += generator.get().name() + "; ";
  } while (generator.next());
  return all;
}

TEST_CASE("generators yield sizes and profiles") {
  CHECK(names(every_size()) == "size 1; size 2; size 4; size 8; size 16; size 32; size 64; size 128; ");
  CHECK(names(sizes({64, 2})) == "size 64; size 2; ");
  CHECK(names(profiles({"nvidia", "adreno"})) ==
        "nvidia at size 32; adreno at size 64; adreno at size 128; ");
  CHECK_THROWS_AS(Subgroup(8, "nvidia"), Error);
}

TEST_CASE("a bad generator throws in its test, and the other tests go on") {
  CHECK_THROWS_AS(GENERATE(sizes({})), Error);
  CHECK_THROWS_AS(GENERATE(profiles({"voodoo"})), Error);
  try {
    const Subgroup subgroup = GENERATE(sizes({4, 3}));
    FAIL("it gave " << subgroup);
  } catch (const Error& error) {
    CHECK(contains(error.what(), "1, 2, 4, 8"));
  }
}

TEST_CASE("a snippet runs at the size, and with the features, of its profile") {
  const Subgroup subgroup = GENERATE(every_profile());
  CHECK_THAT(subgroup.run<int>("sub_group_reduce_add(1)"), lanes_equal(subgroup.size()));
  CHECK_THAT(subgroup.run<int>("#ifdef cl_khr_fp64\nreturn 1;\n#endif\nreturn 0;"),
             lanes_equal(subgroup.device().has(aspect::fp64)));
}

TEST_CASE("a snippet sees its inputs, memory, preamble and options") {
  std::vector<int> seen(4);
  const Lanes<float2> lanes =
      Subgroup(8)
          .lanes(4)
          .active([](unsigned lane) { return lane != 2; })
          .input("a", 0)
          .input("a", {1, 2, 3, 4, 5})
          .input("b", [](unsigned lane) { return half(lane / 4.0); })
          .input("c", float2{10, 20})
          .memory("seen", array_view(seen))
          .preamble("int scaled(int x) { return x * FACTOR; }")
          .options("-DFACTOR=100")
          .run<float2>("seen[lane] = get_sub_group_size(); return c + scaled(a) + b;");
  CHECK(lanes.values() == std::vector<float2>{{110, 120}, {210.25, 220.25}, {0, 0}, {410.75, 420.75}});
  CHECK(!lanes.is_active(2));
  CHECK(seen == std::vector{4, 4, 0, 4});
}

TEST_CASE("a snippet that cannot run is refused") {
  const Subgroup subgroup(4);
  CHECK_THROWS_AS(subgroup.input("x", {1, 2}).run<int>("x"), Error);
  CHECK_THROWS_AS(subgroup.lanes(0), Error);
  CHECK_THROWS_AS(subgroup.run<int>("if (lane) return 1;"), BuildError);
  try {
    subgroup.run<int>("int x = 1;\nreturn y;");
    FAIL("it compiled");
  } catch (const BuildError& error) {
    CHECK(contains(error.what(), "snippet:2:8: error"));
  }
}

TEST_CASE("a wrong result is shown lane by lane") {
  const auto lanes =
      Subgroup(4).active(0b1011).input("x", {5, -6, 7, 8}).run<int>("sub_group_shuffle_xor(x, 1) // swap");
  CHECK_THAT(lanes, lanes_equal({-6, 5, 0, poison<int>()}));
  CHECK(failure(lanes, lanes_equal({-6, 5, 8, 7})) ==
        "the result at size 4 is wrong in 1 lane:\n"
        "lane   x    result  expected\n"
        "   0   5        -6        -6\n"
        "   1  -6         5         5\n"
        "   2   7  inactive\n"
        "   3   8    poison         7  <--");
  CHECK_THAT(lanes, !is_uniform());

  const auto wide = Subgroup(128).run<int>("lane == 70");
  CHECK(contains(failure(wide, is_uniform()), "expected\n ...\n  64  "));
  CHECK(contains(failure(wide, is_uniform()), "\n  70       1         0  <--\n"));
}

TEST_CASE("numbers are compared by value, and floats within a tolerance") {
  const Subgroup subgroup(2);
  CHECK_THAT(subgroup.run<uint32_t>("-1"), !lanes_equal(-1));
  CHECK_THAT(subgroup.run<uint64_t>("-1"), !lanes_equal(~uint64_t{1}));
  CHECK_THAT(subgroup.run<int>("1"), !lanes_equal(1.5, {.absolute = 1}));
  CHECK_THAT(subgroup.run<float>("NAN"), lanes_equal(NAN) && !lanes_equal(0));
  const auto tenth = subgroup.run<float>("0.1f");
  CHECK_THAT(tenth, lanes_equal(0.1) && is_uniform());
  CHECK_THAT(tenth, !lanes_equal(0.1001));
  CHECK_THAT(tenth, lanes_equal(0.1001, {.relative = 0.01}));
  CHECK_THAT(tenth, !lanes_equal(INFINITY, {.relative = 0.01}));
}

TEST_CASE("diagnostics can be expected, and otherwise fail a test") {
  const Subgroup subgroup = Subgroup(4).memory("data", array_view<int>(3));
  const auto faulty = subgroup.run<int>("int i = lane;\nreturn data[i];");
  CHECK_THAT(faulty, reports("bounds", {.line = 2, .containing = "read"}));
  CHECK_THAT(faulty, !reports("bounds", {.line = 1}));
  CHECK_THAT(faulty, !reports("barrier"));
  CHECK_THAT(faulty, !reports_nothing());
  CHECK(contains(failure(faulty, lanes_equal(0)), "snippet:2:8: error: [bounds]"));
  CHECK_THAT(subgroup.run<int>("data[0]"), reports_nothing());

  const Kernel wild =
      Program::from_source(subgroup.device(), "kernel void k(global int* p) { *p = 1; }").kernel("k");
  CHECK_THAT(try_parallel_for_each(1, wild, nullptr), reports("bounds"));
  CHECK(failure(try_parallel_for_each(0, wild, nullptr), reports("bounds")) ==
        "the launch should report [bounds]");
}

TEST_CASE("a sweep catches a kernel that assumes 32 lanes") {
  const auto group_sums = [](const std::string& file) {
    return [file](const Device& device) {
      const array_view<int> in(256);
      const array_view<int> sums(2);
      std::iota(in.begin(), in.end(), 0);
      const Kernel kernel = Program::from_file(device, LOCKSTEP_EXAMPLES + file).kernel("group_sum");
      parallel_for_each(in.extent().tile(128), kernel, in, sums);
      return sums;
    };
  };
  CHECK_THAT(sweep(group_sums("/group_sum.cl")), same_at_every_size());
  const std::string report = failure(sweep(group_sums("/group_sum_32.cl")), same_at_every_size());
  CHECK(contains(report, "\nsize 32 is the reference\nsize 64 differs in 2 of 2: [0] is 3040, not 8128\n"));
}

TEST_CASE("a sweep takes snippets and profiles, and fails if a run does") {
  const auto total = [](const Subgroup& subgroup) {
    return subgroup.lanes(128).run<float>("work_group_reduce_add(sin((float)lane))");
  };
  CHECK_THAT(sweep(total), !same_at_every_size());
  CHECK_THAT(sweep(total), same_at_every_size({.absolute = 1e-4}));

  const auto in_double = [](const Subgroup& subgroup) { return subgroup.run<double>("1")[0]; };
  const Sweep mixed = sweep(in_double, subgroups_of_profiles({"nvidia", "apple"}));
  CHECK(contains(failure(mixed, same_at_every_size()), "\napple at size 32 fails: "));
  CHECK_THAT(sweep(in_double, subgroups_of("apple")), !same_at_every_size());
}

}  // namespace
}  // namespace lockstep::testing
