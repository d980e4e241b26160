#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "tests/isa/modules.hpp"

namespace lockstep::isa {
namespace {

using Catch::Contains;

TEST_CASE("the verifier names the broken rule") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"a:\n %y = add i64 %x, 1\n return", "'f': block b0: '%2 = add i64 %0, 1': its types do not fit"},
      {"a:\n %y = add i32 %x, 1", "ends in its only terminator"},
      {"a:\n %y = lane i32\n return", "does not allow the operation"},
      {"a:\n %y = add i32 %y, 1\n return", "does not dominate"},
      {"a:\n branch %c, b, c\nb:\n %y = clz i32 %x\n jump c\nc:\n %z = clz i32 %y\n return",
       "does not dominate"},
      {"a:\n branch %c, b, c\nb:\n jump c\nc:\n %y = phi i32 a: 1\n return", "one operand for each"},
      {"a:\n return\nb:\n return", "no earlier block leads to it"},
      {"a:\n jump a", "may not start at the entry"},
      {"a:\n jump b\nb:\n branch %c, b, c\nc:\n return", "only a jump may lead backwards"},
      {"a:\n branch %c, b, c\nb:\n jump c\nc:\n jump b", "entered only at its header"},
      {"a:\n jump b\nb:\n jump c\nc:\n branch %c, d, e\nd:\n jump b\ne:\n jump c", "loops must nest"},
      {"a:\n %q = query i64 [local_id 3]\n return", "immediate is not valid"},
      {"a:\n %q = collective i32 [reduce sub] %x\n return", "immediate is not valid"},
      {"a:\n call @f %x\n return", "do not match the callee"},
      {"a:\n call @f %x, %c\n return", "'f' is recursive"},
      {"a:\n return %x", "do not match the function's results"},
  }));
  const Module module = parse(in_function(body));
  CHECK_THROWS_WITH(verify(module, Form::Portable), Contains(message));
}

}  // namespace
}  // namespace lockstep::isa
