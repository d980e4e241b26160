#include "isa/link.hpp"

#include <catch2/catch.hpp>

#include "tests/isa/modules.hpp"

namespace lockstep::isa {
namespace {

Module link_definitions(const std::string& first, const std::string& second) {
  std::vector<Object> objects;
  for (const std::string& body : {first, second})
    objects.push_back({.module = checked(in_function(body)), .exported_functions = {{"f", 0}}});
  return link(std::move(objects), std::array{Symbol{0, 0}});
}

TEST_CASE("two definitions of a function must be the same") {
  const auto [first, second] = GENERATE(table<std::string, std::string>({
      {"a:\n %y = add i32 %x, 1\n return", "a:\n %y = add i32 %x, 2\n return"},
      {"a:\n %y = trunc i8 %x\n return", "a:\n %y = trunc i16 %x\n return"},
      {"a:\n branch %c, b, c\nb:\n jump c\nc:\n return", "a:\n branch %c, c, b\nb:\n jump c\nc:\n return"},
  }));
  CHECK(link_definitions(first, first).instruction_count() ==
        checked(in_function(first)).instruction_count());
  CHECK_THROWS_WITH(link_definitions(first, second), "function 'f' is defined more than once");
}

}  // namespace
}  // namespace lockstep::isa
