#include <algorithm>
#include <catch2/catch.hpp>

#include "tests/random_kernels/addresses/problem.hpp"
#include "tests/random_kernels/harness.hpp"

namespace lockstep::random_kernels::addresses {
namespace {

void check(const Problem& problem, device::Executable& executable, Engine engine) {
  CAPTURE(problem.n, problem.length, engine == Engine::Jit);
  const Memory expected = run_model(problem);
  Memory actual(problem);
  const size_t bytes = problem.length * problem.element_bytes();
  const device::Launch launch{
      .range = problem.range,
      .arguments = {buffer(&actual.in[kFence], bytes), buffer(&actual.out[kFence], bytes),
                    buffer(actual.sums), scalar(problem.n)},
      .engine = engine};
  for (const device::Diagnostic& diagnostic : executable.launch(0, launch, workers()).diagnostics)
    (diagnostic.fails_launch ? actual.wrote_outside : actual.read_outside) = true;
  const auto first_wrong_sum = std::ranges::mismatch(actual.sums, expected.sums).in1 - actual.sums.begin();
  REQUIRE(first_wrong_sum == std::ssize(expected.sums));
  REQUIRE((actual.out == expected.out));
  REQUIRE(actual.read_outside == expected.read_outside);
  REQUIRE(actual.wrote_outside == expected.wrote_outside);
}

TEST_CASE("random addresses reach just what is in bounds") {
  const uint64_t seed = GENERATE(from_range(seeds(80)));
  Problem problem = generate(seed);
  const std::string source = to_source(problem);
  CAPTURE(seed, problem.range.global, *problem.range.local, source);
  device::Executable executable(build(source));
  check(problem, executable, Engine::Interpreter);
  if (!tests_jit()) return;

  // After several sizes, the JIT's code takes no size for granted.
  for (size_t more = 1; seed % 4 == 0 && more <= 5; ++more, ++problem.n) {
    Problem longer = problem;
    longer.length += more;
    check(longer, executable, Engine::Jit);
  }
  check(problem, executable, Engine::Jit);
}

}  // namespace
}  // namespace lockstep::random_kernels::addresses
