#include "isa/text.hpp"

#include <catch2/catch.hpp>
#include <random>

#include "isa/error.hpp"
#include "tests/isa/modules.hpp"

namespace lockstep::isa {
namespace {

using Catch::Contains;

constexpr std::string_view kEverything = R"(file "main.cl"
file "caf\c3\a9 \22x\22.h"
global @table constant size 16 align 8 data 00ff10 pointer 8 @"odd name" -4
global @"odd name" local size 64 align 4

function @kernel(ptr %0, i32 %1) {
b0:
  %2 = variable ptr [size 12 align 4]
  %3 = global ptr @table
  %4 = query i64 [local_id 2] at 3:14
  %5 = offset ptr %0, %4 at 7:1 file 1
  %6 = load f32 [global volatile proved allocation 3] %5
  %7 = fma f32 %6, -0, 0x7fc00001
  %8 = collective f32 [inclusive_scan fadd half cluster 4] %7
  store %2, f64 1e-310
  jump b1
b1:
  %9 = phi i32 b0: -1, b2: %11
  %10 = call @pair %9, i8 -128
  %11 = result i32 [0] %10
  %12 = result bool [1] %10
  branch %12, b3, b2
b2:
  %13 = atomic i32 [local umax volatile] %3, 0x80000000
  %14 = ballot i64 [1] bool 1
  jump b1
b3:
  %15 = host i64 [print] %4, 7
  fence [1]
  barrier
  return
}

function @pair(i32 %0, i8 %1) -> i32, bool
)";

TEST_CASE("text reads back as it was printed") {
  const Module module = checked(kEverything);
  CHECK(print(module) == kEverything);
  CHECK(module.files[1] == "café \"x\".h");
}

TEST_CASE("names, comments, CRLF and a byte order mark leave no trace") {
  CHECK(print(parse("\xEF\xBB\xBF; hello\r\nfunction @f(i32 %x) -> i32 {\r\nentry: ; go\r\n\r\n"
                    "\t%sum = add i32 %x,i32 0x10\r\n return %sum\r\n}")) ==
        "function @f(i32 %0) -> i32 {\nb0:\n  %1 = add i32 %0, 16\n  return %1\n}\n");
}

TEST_CASE("constants keep their bits") {
  std::mt19937_64 random(1);
  for (const Type type : {Type::Bool, Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64}) {
    for (int i = 0; i < 500; ++i) {
      const uint64_t bits = random() >> (random() % 2 * (random() % 64)) & all_ones(type);
      Module module;
      Function& function = module.functions.emplace_back("f", std::vector<Type>{}, std::vector{type});
      function.blocks = {{function.add({.op = Op::Return, .operands = {function.constant(type, bits)}})}};
      const Function back = parse(print(module)).functions[0];
      REQUIRE(back.constant_bits(back.terminator(0).operands[0]) == bits);
    }
  }
}

TEST_CASE("the parser names the line and the cause") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"a:\n %y = frob i32 %x", "line 3: 'frob' is not an operation"},
      {"a:\n %y = add i32 %x, %z\n return", "line 3: value 'z' is not defined"},
      {"a:\n %x = add i32 1, 2", "line 3: value 'x' is defined twice"},
      {"a:\n jump nowhere", "block 'nowhere' is not defined"},
      {"a:\n call @g", "function 'g' is not defined"},
      {"a:\n %y = add i8 256, 0", "256 does not fit in i8"},
      {"a:\n return %x %x", "expected the end of the line, found '%'"},
      {"a:\n %y = load i32 [allocation 16777216] ptr 0", "16777216 is too large for an allocation"},
      {"return", "before the first label"},
  }));
  CHECK_THROWS_WITH(parse(in_function(body)), Contains(message));
}

TEST_CASE("text past the limit is refused unread") {
  CHECK_THROWS_WITH(parse(std::string(kLongestText + 1, '?')), "ISA text is longer than 64 MiB");
}

TEST_CASE("damaged text is refused, or else is a valid module") {
  std::mt19937 random(2);
  int refused = 0;
  for (int i = 0; i < 3000; ++i) {
    std::string text(kEverything);
    text.replace(random() % text.size(), random() % 3, text.substr(random() % text.size(), random() % 3));
    try {
      const Module module = checked(text);
      REQUIRE(print(parse(print(module))) == print(module));
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > 1000);
}

}  // namespace
}  // namespace lockstep::isa
