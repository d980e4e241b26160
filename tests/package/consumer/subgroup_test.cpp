#include <lockstep/testing.hpp>

using namespace lockstep::testing;

TEST_CASE("a butterfly sums the subgroup") {
  const Subgroup subgroup = GENERATE(every_size());
  const auto sums = subgroup.input("x", 1).run<int>(R"(
    for (uint d = get_max_sub_group_size() / 2; d > 0; d /= 2) x += sub_group_shuffle_xor(x, d);
    return x;)");
  CHECK_THAT(sums, lanes_equal(subgroup.size()));
}

TEST_CASE("a scan counts the active lanes below") {
  const auto ranks = Subgroup(8).active(0b1011'0010).run<int>("sub_group_non_uniform_scan_exclusive_add(1)");
  CHECK_THAT(ranks, lanes_equal({0, 0, 0, 0, 1, 2, 0, 3}));
}

TEST_CASE("a write past the end is reported") {
  const lockstep::array_view<int> data(4);
  CHECK_THAT(Subgroup(8).memory("data", data).run<int>("data[lane] = 1"), reports("bounds"));
}
