#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <cstring>
#include <thread>

#include "isa/evaluate.hpp"
#include "tests/engines/engines.hpp"

namespace lockstep::engine::testing {
namespace {

using isa::Op;
using isa::Type;

/// `update` sets %old from the i64 %wide and the i32 %lane, with the 16 bytes at %cell as its memory.
std::string update_kernel(std::string_view update) {
  return fmt::format(R"(function @main() {{
    entry:
      %cell = input i64 [0]
      %olds = input i64 [1]
      %lane = lane i32
      %wide = zext i64 %lane
      {}
      %offset = shl i64 %wide, 3
      write %olds, i64 1024, %offset, %old
      return
    }})",
                     update);
}

TEST_CASE("lanes update memory in rising order, at any alignment") {
  const Engine engine = GENERATE(from_range(all_engines()));
  const std::string space = GENERATE("global", "local");
  const auto [op, type] = GENERATE(table<Op, Type>({{Op::Add, Type::I32},
                                                    {Op::SMin, Type::I64},
                                                    {Op::Xor, Type::I32},
                                                    {Op::Select, Type::I64},
                                                    {Op::FAdd, Type::F32}}));
  INFO(engine.name << ", " << space << " " << info(op).text);
  constexpr unsigned kWidth = 32;
  const Type bits = isa::integer_type(byte_size(type));
  const auto code =
      engine.compile(update_kernel(fmt::format(
                         "%bits = sub {0} 9, {1}\n %operand = {2}\n %old = modify {3} [{4} {5} volatile] "
                         "%cell, i64 16, i64 0, %operand",
                         name_of(bits), bits == Type::I32 ? "%lane" : "%wide",
                         is_float(type) ? "stof f32 %bits" : fmt::format("or {} %bits, 0", name_of(bits)),
                         name_of(type), space, info(op).text)),
                     kWidth);
  for (const size_t start : {0, 61}) {
    alignas(64) std::array<uint8_t, 128> memory{};
    std::vector<uint64_t> olds(kWidth);
    Recorder recorder;
    code->run(std::array{address_of(memory) + start, address_of(olds)}.data(), recorder);
    uint64_t expected = 0;
    for (uint64_t lane = 0; lane < kWidth; ++lane) {
      REQUIRE(olds[lane] == expected);
      uint64_t operand = (9 - lane) & all_ones(bits);
      if (is_float(type)) operand = isa::evaluate(Op::SToF, type, bits, {operand});
      expected = op == Op::Select ? operand : isa::evaluate(op, type, type, {expected, operand});
    }
    CHECK(std::memcmp(&memory[start], &expected, sizeof expected) == 0);
  }
}

TEST_CASE("a swap stores only what it expects to find, and one out of bounds is reported") {
  const Engine engine = GENERATE(from_range(all_engines()));
  INFO(engine.name);
  const auto code = engine.compile(update_kernel(R"(
      %is_last = eq bool %lane, i32 7
      %at = select i64 %is_last, 9, 0
      %expected = lshr i64 %wide, 1
      %desired = add i64 %expected, 1
      %old = swap i64 [global volatile] %cell, i64 16, %at, %expected, %desired)"),
                                   8);
  std::vector<uint64_t> memory(2);
  std::vector<uint64_t> olds(8, 99);
  Recorder recorder;
  code->run(std::array{address_of(memory), address_of(olds)}.data(), recorder);
  CHECK(olds == std::vector<uint64_t>{0, 1, 1, 2, 2, 3, 3, 0});
  CHECK(memory == std::vector<uint64_t>{4, 0});
  CHECK((recorder.faults == std::vector<Recorder::Fault>{{7, 9}}));
}

TEST_CASE("updates from several threads are all counted") {
  const Engine engine = GENERATE(from_range(all_engines()));
  INFO(engine.name);
  constexpr unsigned kWidth = 16;
  constexpr unsigned kRuns = 2000;
  const auto code = engine.compile(update_kernel(R"(
      %old = modify i32 [global add volatile] %cell, i64 16, i64 0, 1
      %sum = modify f32 [global fadd volatile] %cell, i64 16, i64 4, 1)"),
                                   kWidth);
  std::array<uint32_t, 4> memory{};
  const auto work = [&] {
    std::vector<uint64_t> olds(kWidth);
    Recorder recorder;
    for (unsigned run = 0; run < kRuns; ++run)
      code->run(std::array{address_of(memory), address_of(olds)}.data(), recorder);
  };
  std::thread other(work);
  work();
  other.join();
  CHECK(memory[0] == 2 * kRuns * kWidth);
  CHECK(std::bit_cast<float>(memory[1]) == 2 * kRuns * kWidth);
}

}  // namespace
}  // namespace lockstep::engine::testing
