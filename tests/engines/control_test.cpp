#include <algorithm>
#include <bit>

#include "tests/engines/fixture.hpp"

namespace lockstep::engine::testing {
namespace {

TEST_CASE("lanes part at a branch and meet again with their own values") {
  Fixture test(R"(
    %third = urem i32 %lane, 3
    %is_first = eq bool %third, i32 0
    branch %is_first, first, others
  first:
    %firsts = waveballot i64 [0] bool 1
    jump join
  others:
    %is_second = eq bool %third, i32 1
    branch %is_second, join, last
  last:
    %lasts = waveballot i64 [1] bool 1
    jump join
  join:
    %own = phi i64 first: %firsts, others: %wide, last: %lasts
    %flag = phi bool first: 0, others: 1, last: %is_first
    %flags = waveballot i64 [0] %flag
    %answer = xor i64 %own, %flags)");
  const auto third = [&](unsigned which, unsigned half) {
    return test.ballot([=](unsigned lane) { return lane % 3 == which; }, half);
  };
  test.check([&](unsigned lane) {
    return std::array<uint64_t, 3>{third(0, 0), lane, third(2, 1)}[lane % 3] ^ third(1, 0);
  });
}

TEST_CASE("lanes leave a loop one by one, and a block that breaks sees only that trip's lanes") {
  Fixture test(R"(
    %trips = and i32 %lane, 3
    jump head
  head:
    %i = phi i32 entry: 0, latch: %next
    %sum = phi i64 entry: 1, latch: %more
    %done = eq bool %i, %trips
    branch %done, leave, latch
  leave:
    %together = waveballot i64 [0] bool 1
    %mixed = add i64 %together, %sum
    %kept = capture i64 %mixed
    jump after
  latch:
    %twice = add i64 %sum, %sum
    %more = add i64 %twice, %wide
    %next = add i32 %i, 1
    jump head
  after:
    %all = waveballot i64 [0] bool 1
    %answer = xor i64 %kept, %all)");
  test.check([&](unsigned lane) {
    uint64_t sum = 1;
    for (unsigned i = 0; i < lane % 4; ++i) sum = 2 * sum + lane;
    return (test.ballot([&](unsigned other) { return other % 4 == lane % 4; }) + sum) ^
           test.ballot([](unsigned) { return true; });
  });
}

TEST_CASE("a phi after a loop keeps what each lane left with") {
  Fixture test(R"(
    jump head
  head:
    %i = phi i64 entry: 0, latch: %next
    %square = mul i64 %i, %i
    %noise = xor i64 %square, %wide
    %found = ult bool %wide, %square
    branch %found, after, more
  more:
    %next = add i64 %i, 1
    %tired = eq bool %next, i64 9
    branch %tired, after, latch
  latch:
    jump head
  after:
    %answer = phi i64 head: %noise, more: -1)");
  test.check([](unsigned lane) {
    for (uint64_t i = 0; i < 9; ++i) {
      if (lane < i * i) return (i * i) ^ lane;
    }
    return ~uint64_t{0};
  });
}

TEST_CASE("phis take their values all at once") {
  Fixture test(R"(
    %hundreds = mul i64 %wide, 100
    jump head
  head:
    %a = phi i64 entry: %wide, latch: %b
    %b = phi i64 entry: %hundreds, latch: %c
    %c = phi i64 entry: 7, latch: %a
    %i = phi i32 entry: 0, latch: %next
    %before = phi i32 entry: 0, latch: %i
    %next = add i32 %i, 1
    %go = ult bool %i, %n
    branch %go, latch, after
  latch:
    jump head
  after:
    %scale = zext i64 %before
    %scaled = mul i64 %b, %scale
    %answer = add i64 %a, %scaled)");
  test.check([](unsigned lane) {
    std::array<uint64_t, 3> values = {lane, lane * 100, 7};
    std::ranges::rotate(values, values.begin() + kUniform % 3);
    return values[0] + values[1] * (kUniform - 1);
  });
}

TEST_CASE("a call takes the active lanes, which return at different times with their own results") {
  Fixture test(R"(
    %odd = and i32 %lane, 1
    %calls = eq bool %odd, i32 0
    branch %calls, invoke, join
  invoke:
    %call = call @halvings %lane, %n
    %count = result i64 [0] %call
    %early = result bool [1] %call
    %again = call @voters %early
    %voters = result i64 [0] %again
    %sum = add i64 %count, %voters
    jump join
  join:
    %answer = phi i64 entry: 1000, invoke: %sum)",
               R"(
  function @halvings(i32 %start, i32 %limit) -> i64, bool {
  entry:
    jump head
  head:
    %x = phi i32 entry: %start, latch: %half
    %count = phi i64 entry: 0, latch: %more
    %small = ult bool %x, %limit
    branch %small, out, latch
  out:
    %early = ult bool %count, i64 2
    return %count, %early
  latch:
    %half = lshr i32 %x, 1
    %more = add i64 %count, 1
    jump head
  }
  function @voters(bool %vote) -> i64 {
  entry:
    %voters = waveballot i64 [0] %vote
    return %voters
  })");
  const auto halvings = [](unsigned x) { return std::bit_width(x / kUniform); };
  test.check([&](unsigned lane) {
    return lane % 2 != 0 ? 1000 : halvings(lane) + test.ballot([&](unsigned other) {
      return other % 2 == 0 && halvings(other) < 2;
    });
  });
}

TEST_CASE("fill and permute reach inactive lanes") {
  Fixture test(R"(
    %third = urem i32 %lane, 3
    %skips = eq bool %third, i32 1
    branch %skips, join, body
  body:
    %filled = fill i64 %wide, 900
    %from = mul i32 %lane, 7
    %far = permute i64 %filled, %from
    %narrow = trunc i32 %filled
    %fixed = permute i32 %narrow, %n
    %neighbour = xor i32 %lane, 1
    %near = permute i32 %narrow, %neighbour
    %both = mul i32 %fixed, %near
    %widened = zext i64 %both
    %sum = add i64 %far, %widened
    jump join
  join:
    %answer = phi i64 entry: 0, body: %sum)");
  const auto filled = [&](unsigned lane) { return lane % test.width % 3 == 1 ? 900 : lane % test.width; };
  test.check([&](unsigned lane) {
    return lane % 3 == 1 ? 0 : filled(lane * 7) + filled(kUniform) * filled(lane ^ 1);
  });
}

}  // namespace
}  // namespace lockstep::engine::testing
