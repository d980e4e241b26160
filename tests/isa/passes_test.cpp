#include <catch2/catch.hpp>

#include "isa/lowering/lower.hpp"
#include "isa/passes/optimize.hpp"
#include "isa/passes/passes.hpp"
#include "tests/isa/modules.hpp"

// That the passes keep a kernel's meaning is tested on random kernels. These check that they do their work.

namespace lockstep::isa {
namespace {

std::string optimized(std::string_view text) {
  Module module = checked(text);
  optimize(module.functions[0]);
  while (unroll_loops(module.functions[0])) optimize(module.functions[0]);
  verify(module, Form::Portable);
  return print(module);
}

TEST_CASE("a loop over a private array becomes arithmetic") {
  CHECK(optimized(R"(
    function @f(i32 %x) -> i32 {
    entry:
      %array = variable ptr [size 12 align 4]
      jump test
    test:
      %i = phi i64 entry: 0, body: %next
      %more = slt bool %i, i64 3
      branch %more, body, done
    body:
      %offset = mul i64 %i, 4
      %cell = offset ptr %array, %offset
      %narrow = trunc i32 %i
      %value = add i32 %x, %narrow
      store %cell, %value
      %next = add i64 %i, 1
      jump test
    done:
      %last = offset ptr %array, i64 8
      %result = load i32 %last
      return %result
    })") == optimized(R"(
    function @f(i32 %x) -> i32 {
    entry:
      %result = add i32 %x, 2
      return %result
    })"));
}

TEST_CASE("the members of a union are pieced together") {
  CHECK_THAT(optimized(R"(
    function @f() -> i32 {
    entry:
      %union = variable ptr [size 4 align 4]
      store %union, f32 1.0
      %second = offset ptr %union, i64 1
      store %second, i8 0x12
      %result = load i32 %union
      return %result
    })"),
             Catch::Contains("0x3f801200"));
}

TEST_CASE("branches become selects, but a ballot stays with its lanes") {
  const auto with = [](const std::string& instruction) {
    return optimized(R"(
      function @f(bool %c, i64 %x) -> i64 {
      entry:
        branch %c, then, done
      then:
        %y = )" + instruction +
                     R"(
        jump done
      done:
        %result = phi i64 entry: %x, then: %y
        return %result
      })");
  };
  CHECK_THAT(with("mul i64 %x, 3"), Catch::Contains("select") && !Catch::Contains("branch"));
  CHECK_THAT(with("ballot i64 %c"), Catch::Contains("branch") && !Catch::Contains("select"));
}

TEST_CASE("a choice of its own condition is a logical operation") {
  const auto with = [](const std::string& choices) {
    return optimized(R"(
      function @f(i32 %x, i32 %n, bool %other) -> bool {
      entry:
        %inside = ult bool %x, %n
        %outside = ule bool %n, %x
        %result = select bool %inside, )" +
                     choices + R"(
        return %result
      })");
  };
  CHECK_THAT(with("%inside, %other"), Catch::Contains("= or ") && !Catch::Contains("select"));
  CHECK_THAT(with("%other, %outside"), Catch::Contains("= or ") && !Catch::Contains("select"));
  CHECK_THAT(with("%other, %inside"), Catch::Contains("= and ") && !Catch::Contains("select"));
  CHECK_THAT(with("%outside, %other"), Catch::Contains("= and ") && !Catch::Contains("select"));
}

TEST_CASE("an xor with a flag that proves false is no negation") {
  // The flag is known only once the loop has been walked, which is just before the branch becomes a select.
  const auto with = [](const std::string& condition) {
    return optimized(R"(
      function @f(bool %c, ptr %out) {
      entry:
        jump head
      head:
        %flag = phi bool entry: 0, done: %kept
        %differs = xor bool %c, %flag
        branch )" + condition +
                     R"(, then, done
      then:
        jump done
      done:
        %kept = phi bool head: %flag, then: %flag
        %value = phi i32 head: 5, then: 7
        store %out, %value
        jump head
      })");
  };
  CHECK(with("%differs") == with("%c"));
}

TEST_CASE("a check is dropped only when the launch's sizes prove it") {
  const PreparedKernel kernel = prepare_kernel(checked(R"(
    function @fill(ptr %out) {
    entry:
      %id = query i64 [global_id 0]
      %offset = mul i64 %id, 4
      %cell = offset ptr %out, %offset
      store [global] %cell, i32 7
      return
    })"),
                                               0, {false});
  const auto [bytes, is_proved] = GENERATE(table<uint64_t, bool>({{1024, true}, {1023, false}}));
  Specialization target{.width = 32, .subgroup_size = 32, .local_size = {64, 1, 1}};
  target.known.resize(input::argument(1));
  target.known[input::GroupCount] = 4;
  target.known[input::EnqueuedLocalSize] = 64;
  target.known[input::GlobalOffset] = target.known[input::argument(0) + 2] = 0;
  target.known[input::argument(0) + 1] = bytes;
  const Module lowered = lower(kernel, target).module;
  verify(lowered, Form::Lowered);
  const Instruction& write = lowered.functions[0][all_of(lowered.functions[0], Op::Write).back()];
  REQUIRE(write.as<Access>().space == Space::Global);
  CHECK(write.as<Access>().proved == is_proved);
}

}  // namespace
}  // namespace lockstep::isa
