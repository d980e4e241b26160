#include <catch2/catch.hpp>

#include "isa/analysis/ranges.hpp"
#include "isa/analysis/shapes.hpp"
#include "tests/isa/modules.hpp"

namespace lockstep::isa {
namespace {

TEST_CASE("shapes follow ids through rows and loops") {
  const Module module = checked(R"(
    function @f() {
    entry:
      %n = input i32 [0]
      %lane = lane i32
      %x = and i32 %lane, 7
      %y = lshr i32 %lane, 3
      %row = mul i32 %y, %n
      %index = add i32 %row, %x
      jump test
    test:
      %i = phi i32 entry: 0, body: %next
      %more = ult bool %i, %index
      branch %more, body, done
    body:
      %next = add i32 %i, 1
      jump test
    done:
      return
    })",
                                Form::Lowered);
  const Function& function = module.functions[0];
  const Shapes shapes = analyze_shapes(module, 32)[0];
  const Shape index = shapes.of[all_of(function, Op::Add)[0]];
  CHECK((index.run == 8 && index.stride == 1));
  CHECK(shapes.is_uniform(all_of(function, Op::Phi)[0]));
  CHECK(shapes.waiting[2] == std::vector<BlockId>{3});
  CHECK(shapes.parts_between(ControlFlow(function), 1, 3));
}

TEST_CASE("ranges take account of tests and steps") {
  const Module module = checked(R"(
    function @f() {
    entry:
      jump test
    test:
      %i = phi i32 entry: 0, body: %next
      %more = slt bool %i, i32 100
      branch %more, body, done
    body:
      %next = add i32 %i, 32
      jump test
    done:
      return
    })");
  Ranges ranges(module.functions[0], [](const Instruction&) { return std::nullopt; });
  const Value counter = all_of(module.functions[0], Op::Phi)[0];
  CHECK(ranges.at(counter, 2) == Interval{0, 96});
  CHECK(ranges.at(counter, 3) == Interval{100, 128});
}

}  // namespace
}  // namespace lockstep::isa
