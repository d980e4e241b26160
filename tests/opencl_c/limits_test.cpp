#include <fmt/core.h>

#include <catch2/catch.hpp>

#include "tests/opencl_c/programs.hpp"

namespace lockstep::frontend {
namespace {

using Catch::Contains;

std::string repeated(const std::string& text, unsigned count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

/// Also checks that the helper goes on working.
std::string refusal(const CompileRequest& request) {
  const CompileResult result = compile_opencl_c(request);
  CHECK(result.status == CompileStatus::CompileError);
  CHECK(compile_opencl_c({.source = "kernel void k() {}"}).status == CompileStatus::Success);
  return result.log;
}

TEST_CASE("a long expression compiles, and one that would fill the stack is refused") {
  CHECK(run_body("*p = " + repeated("*p + ", 2000) + "0;", {1})[0] == 2000);
  CHECK_THAT(refusal({"int f(int x) { return " + repeated("~", 100'000) + "x; }"}),
             Contains("too deeply nested"));
  CHECK_THAT(refusal({"#if " + repeated("(", 1'000'000)}), Contains("too deeply nested"));
  CHECK_THAT(refusal({"int f() { return " + repeated("(", 300)}), Contains("maximum of 256"));
}

TEST_CASE("macros that multiply are refused") {
  std::string source = "#define DROP(x)\n#define M0 DROP(" + repeated("x ", 1000) + ")\n";
  for (int level = 0; level < 40; ++level)
    source += fmt::format("#define M{0} M{1} M{1}\n", level + 1, level);
  CHECK_THAT(refusal({source + "M40"}), Contains("tokens in expanded macros"));
}

TEST_CASE("includes that never end, or multiply, are refused") {
  CHECK_THAT(refusal({.source = "#include \"a.h\"", .headers = {{"a.h", "#include \"a.h\""}}}),
             Contains("nested too deeply"));
  const std::string comment = "/*" + std::string(1 << 20, ' ') + "*/";
  CHECK_THAT(refusal({.source = repeated("#include \"a.h\"\n", 256), .headers = {{"a.h", comment}}}),
             Contains("256 MiB, with its headers"));
  CHECK_THAT(refusal({.source = repeated("#include \"a.h\"\n", 100'000), .headers = {{"a.h", ""}}}),
             Contains("100000 includes"));
}

TEST_CASE("an initialiser that would take all memory is refused") {
  CHECK_THAT(refusal({"constant char table[] = {[2000000000] = 1};"}), Contains("the compiler's memory"));
}

}  // namespace
}  // namespace lockstep::frontend
