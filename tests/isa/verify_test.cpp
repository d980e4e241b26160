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

TEST_CASE("a frame is called from a file and an earlier frame") {
  CHECK_NOTHROW(checked("frame \"f\" at 1:1\nframe \"g\" at 2:1 frame 1"));
  CHECK_THROWS_WITH(checked("frame \"f\" at 1:1 frame 1"), Contains("frame 1 ('f')"));
  CHECK_THROWS_WITH(checked("frame \"f\" at 1:1 file 1"), Contains("frame 1 ('f')"));
}

TEST_CASE("loops nest up to a limit") {
  const auto nest = [](unsigned depth) {
    std::string body = "entry:\n jump head0\n";
    for (unsigned level = 0; level < depth; ++level)
      body += fmt::format("head{0}:\n branch %c, head{1}, after{0}\n", level, level + 1);
    body += fmt::format("head{}:\n", depth);
    for (unsigned level = depth; level-- > 0;) body += fmt::format(" jump head{0}\nafter{0}:\n", level);
    return in_function(body + " return");
  };
  CHECK_NOTHROW(checked(nest(kMaxLoopDepth)));
  CHECK_THROWS_WITH(checked(nest(kMaxLoopDepth + 1)), Contains("loops nest more than 256 deep"));
}

TEST_CASE("calls nest up to a limit, in whichever order the functions stand") {
  const bool callers_first = GENERATE(false, true);
  const auto chain = [&](unsigned depth) {
    std::string text = "function @f0()\n";
    for (unsigned step = 0; step < depth; ++step) {
      const unsigned callee = callers_first ? depth - 1 - step : step;
      text += fmt::format("function @f{}() {{\na:\n call @f{}\n return\n}}\n", callee + 1, callee);
    }
    return text;
  };
  CHECK_NOTHROW(checked(chain(kMaxCallDepth)));
  CHECK_THROWS_WITH(checked(chain(kMaxCallDepth + 1)), "calls in 'f2049' nest more than 2048 deep");
}

}  // namespace
}  // namespace lockstep::isa
