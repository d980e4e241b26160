#include <lockstep/testing.hpp>

namespace lockstep::testing {
namespace {

TEST_CASE("a checked launch throws for a fault that would not fail it otherwise") {
  const char* const source = "kernel void k(global int* out) {\n  out[0] = get_global_id(0);\n}";
  std::vector<int> out(1);
  const auto launch_on = [&](const Config& config) {
    parallel_for_each(extent<1>(64), Program::from_source(Device(config), source).kernel("k"),
                      array_view<int>(out));
  };
  CHECK_NOTHROW(launch_on({}));
  try {
    launch_on({.check = Check::Race | Check::Uninit});
    FAIL("the race was not reported");
  } catch (const KernelFault& fault) {
    REQUIRE(fault.diagnostics().size() == 1);
    const Diagnostic& race = fault.diagnostics()[0];
    CHECK(std::tie(race.kind, race.line, race.memory) == std::tuple("race", 2U, "argument 'out'"));
    CHECK(race.source == "  out[0] = get_global_id(0);");
    CHECK(race.notes.size() == 1);
  }
}

TEST_CASE("the kit checks snippets") {
  const Subgroup subgroup = GENERATE(sizes({4, 32})).check().input("x", 1);
  CHECK_THAT(subgroup.run<int>("return sub_group_reduce_add(x);"), lanes_equal(subgroup.size()));
  CHECK_THAT(subgroup.run<int>("int y = x;\nreturn sub_group_shuffle_xor(y, 16);"),
             subgroup.size() > 16 ? reports_nothing() : reports("subgroup", {.line = 2}));
  const Subgroup some = subgroup.active([](unsigned lane) { return lane != 1; });
  CHECK_THAT(some.run<int>("return sub_group_non_uniform_reduce_add(x);"), reports_nothing());
  CHECK_THAT(some.run<int>("return sub_group_reduce_add(x);"),
             reports("subgroup", {.line = 1, .containing = "lane 1 is missing"}));
  CHECK_THAT(subgroup.run<int>("int y;\nreturn y;"), reports("uninit"));
}

}  // namespace
}  // namespace lockstep::testing
