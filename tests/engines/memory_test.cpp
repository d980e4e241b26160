#include <fmt/core.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <cstring>
#include <random>

#include "tests/engines/engines.hpp"

namespace lockstep::engine::testing {
namespace {

using isa::Type;

/// One way to compute %offset from the i32 inputs %u and %v, %lane, and %x, which is read from a table.
struct Addressing {
  const char* text;
  uint64_t (*offset)(uint32_t u, uint32_t v, uint32_t lane, uint32_t x, uint64_t bytes);
};

uint64_t sext(uint32_t value) { return static_cast<int32_t>(value); }

// {0} is the size of the access.
const std::array kAddressings = {
    Addressing{"%i = add i32 %lane, %u\n %w = sext i64 %i\n %offset = mul i64 %w, {0}",
               [](auto u, auto, auto lane, auto, auto bytes) { return sext(lane + u) * bytes; }},
    Addressing{"%i = sub i32 %u, %lane\n %w = zext i64 %i\n %m = mul i64 %w, 12\n %offset = add i64 %m, -3",
               [](auto u, auto, auto lane, auto, auto) { return uint64_t{u - lane} * 12 - 3; }},
    Addressing{"%w = sext i64 %u\n %offset = shl i64 %w, 1",
               [](auto u, auto, auto, auto, auto) { return sext(u) * 2; }},
    Addressing{"%w = sext i64 %x\n %t = sext i64 %v\n %s = add i64 %t, %w\n %offset = mul i64 %s, {0}",
               [](auto, auto v, auto, auto x, auto bytes) { return (sext(x) + sext(v)) * bytes; }},
    Addressing{"%w = zext i64 %x\n %m = mul i64 %w, 3\n %t = sext i64 %v\n %offset = add i64 %m, %t",
               [](auto, auto v, auto, auto x, auto) { return uint64_t{x} * 3 + sext(v); }},
    Addressing{"%w = sext i64 %x\n %m = mul i64 %w, {0}\n %h = shl i64 %w, 50\n %t = and i64 %h, "
               "0x4000000000000000\n"
               "%offset = xor i64 %m, %t",
               [](auto, auto, auto, auto x, auto bytes) {
                 return (sext(x) * bytes) ^ (sext(x) << 50 & uint64_t{1} << 62);
               }},
};

struct Lane {
  uint32_t x;
  uint32_t is_active;
  uint64_t data;
  uint64_t result;
};

/// Each active lane reads at its offset, and then writes there.
std::string exchange_kernel(const Addressing& addressing, Type type, bool has_own_base) {
  return fmt::format(R"(function @main() {{
    entry:
      %lanes = input i64 [0]
      %memory = input i64 [1]
      %size = input i64 [2]
      %u = input i32 [3]
      %v = input i32 [4]
      %lane = lane i32
      %wide = zext i64 %lane
      %x_at = mul i64 %wide, 24
      %active_at = add i64 %x_at, 4
      %data_at = add i64 %x_at, 8
      %result_at = add i64 %x_at, 16
      %x = read i32 %lanes, i64 4096, %x_at
      %active = read i32 %lanes, i64 4096, %active_at
      %data = read {0} %lanes, i64 4096, %data_at
      %base = add i64 %memory, {1}
      %is_active = ne bool %active, i32 0
      branch %is_active, access, done
    access:
      {2}
      %old = read {0} [global] %base, %size, %offset
      write [global] %base, %size, %offset, %data
      write %lanes, i64 4096, %result_at, %old
      jump done
    done:
      return
    }})",
                     name_of(type), has_own_base ? "%wide" : "0",
                     fmt::format(fmt::runtime(addressing.text), byte_size(type)));
}

/// Mostly small; else where an i32 wraps.
uint32_t draw_start(std::mt19937_64& random) {
  constexpr std::array<uint32_t, 6> kCentres = {0, 0, 40, 150, 150, 0x8000'0000};
  return kCentres[random() % kCentres.size()] + random() % 16 - 8;
}

/// Indices that are contiguous, in runs, equal or scattered, under a full, partial or ragged mask.
std::vector<Lane> draw_lanes(unsigned width, std::mt19937_64& random) {
  const uint32_t start = draw_start(random);
  const size_t pattern = random() % 5;
  const size_t mask = random() % 5;
  const unsigned edge = random() % width;
  std::vector<Lane> lanes;
  lanes.reserve(width);
  for (uint32_t lane = 0; lane < width; ++lane) {
    const std::array<uint32_t, 5> steps = {lane, lane % 16 + lane / 16 * 20, lane / 16,
                                           static_cast<uint32_t>(random() % 99), lane == edge ? 4096 : lane};
    const std::array actives = {true, true, (lane < edge), (lane > edge), random() % 8 != 0};
    lanes.push_back({start + steps[pattern], actives[mask], random(), 0});
  }
  return lanes;
}

TEST_CASE("reads and writes of every shape touch just the active lanes that are in bounds") {
  const Engine engine = GENERATE(from_range(all_engines()));
  const auto [width, type, has_own_base] = GENERATE(table<unsigned, Type, bool>({{128, Type::I32, false},
                                                                                 {32, Type::I8, false},
                                                                                 {64, Type::I16, false},
                                                                                 {16, Type::F64, false},
                                                                                 {2, Type::F32, false},
                                                                                 {1, Type::I64, false},
                                                                                 {32, Type::I32, true}}));
  const size_t addressing = GENERATE(range(size_t{0}, kAddressings.size()));
  INFO(engine.name << " at width " << width << ", " << name_of(type) << ", addressing " << addressing);
  const auto code = engine.compile(exchange_kernel(kAddressings[addressing], type, has_own_base), width);
  const uint64_t bytes = byte_size(type);
  std::mt19937_64 random(addressing);
  std::vector<uint64_t> memory(512);
  for (int round = 0; round < 200; ++round) {
    for (uint64_t& word : memory) word = random();
    std::vector<Lane> lanes = draw_lanes(width, random);
    const uint32_t u = draw_start(random);
    const uint32_t v = draw_start(random);
    const uint64_t size = std::array<uint64_t, 4>{3000, 3000, random() % 800, random() % 9}[random() % 4];
    const uint64_t start = 64 + random() % 8;

    std::vector<uint64_t> expected_memory = memory;
    std::vector<uint64_t> expected_results(width);
    std::vector<Recorder::Fault> expected_faults;
    for (const bool writes : {false, true}) {
      for (unsigned lane = 0; lane < width; ++lane) {
        if (lanes[lane].is_active == 0) continue;
        const uint64_t offset = kAddressings[addressing].offset(u, v, lane, lanes[lane].x, bytes);
        if (offset > size || offset + bytes > size) {
          expected_faults.push_back({lane, offset});
          continue;
        }
        void* place =
            reinterpret_cast<std::byte*>(expected_memory.data()) + start + (has_own_base ? lane : 0) + offset;
        std::memcpy(writes ? place : &expected_results[lane], writes ? &lanes[lane].data : place, bytes);
      }
    }

    Recorder recorder;
    code->run(std::array<uint64_t, 5>{address_of(lanes), address_of(memory) + start, size, u, v}.data(),
              recorder);
    CAPTURE(round);
    REQUIRE(std::ranges::equal(lanes, expected_results, {}, &Lane::result));
    REQUIRE((memory == expected_memory));
    REQUIRE((recorder.faults == expected_faults));
  }
}

}  // namespace
}  // namespace lockstep::engine::testing
