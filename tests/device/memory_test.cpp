#include <catch2/catch.hpp>
#include <numeric>
#include <random>
#include <set>

#include "emulator/device/allocations.hpp"
#include "emulator/device/buffer.hpp"
#include "emulator/device/error.hpp"
#include "emulator/device/pattern.hpp"
#include "emulator/device/transfer.hpp"

using namespace lockstep::device;

namespace {

const Description kDevice = describe({});

uint64_t base_found_at(uint64_t address) { return find_allocation(address).value_or(Allocation{}).base; }

std::set<const std::byte*> bytes_of(const PlacedBox& placed) {
  std::set<const std::byte*> bytes;
  for (size_t row = 0; row < placed.box.row_count(); ++row) {
    for (size_t i = 0; i < placed.box.row_size(); ++i) bytes.insert(placed.row(row) + i);
  }
  return bytes;
}

}  // namespace

TEST_CASE("a buffer is aligned, zeroed and findable, up to its end and only while it lives") {
  const size_t size = GENERATE(1, 128, 4096, 100'000, 3 << 20);
  auto buffer = Buffer::allocate(kDevice, size);
  const auto neighbour = Buffer::allocate(kDevice, size);
  const uint64_t base = buffer->bounds().base;
  CHECK(base % kBufferAlignment == 0);
  CHECK(std::count(buffer->data(), buffer->data() + size, std::byte{0}) ==
        std::ssize(std::span(buffer->data(), size)));
  CHECK(base_found_at(base + size - 1) == base);
  CHECK(base_found_at(base + size) == base);
  CHECK(base_found_at(base + size + 1) != base);
  buffer.reset();
  CHECK(!find_allocation(base));
}

TEST_CASE("large buffers of one size start at different places in a page") {
  std::set<uint64_t> offsets;
  for (int i = 0; i < 8; ++i) offsets.insert(Buffer::allocate(kDevice, 4 << 20)->bounds().base % 4096);
  CHECK(offsets.size() == 8);
}

TEST_CASE("borrowed memory may overlap") {
  std::vector<std::byte> host(1000);
  const auto outer = Buffer::borrow(kDevice, host.data(), 900);
  const auto inner = Buffer::borrow(kDevice, host.data() + 100, 100);
  const auto next = Buffer::borrow(kDevice, host.data() + 900, 50);
  CHECK(base_found_at(outer->bounds().base + 500) == outer->bounds().base);
  CHECK(base_found_at(next->bounds().base) == next->bounds().base);
  CHECK(!find_allocation(outer->bounds().base + 990));
}

TEST_CASE("sizes and ranges are checked without overflow") {
  CHECK_THROWS_AS(Buffer::allocate(kDevice, 0), Error);
  CHECK_THROWS_AS(Buffer::allocate(kDevice, SIZE_MAX), Error);
  CHECK_THROWS_AS(Buffer::allocate(kDevice, 16)->at(8, SIZE_MAX - 4), Error);
  CHECK_THROWS_AS(Box({0, 0, SIZE_MAX / 2}, {4, 4, 1}, 0, 0), Error);
}

TEST_CASE("copies and fills reach every byte and no other, on one thread or several") {
  Workers workers(0);
  const size_t size = GENERATE(128, 128 * 301, 128 * 20'001);
  std::vector<uint8_t> source(size);
  std::iota(source.begin(), source.end(), 1);
  std::vector<uint8_t> target(size + 1, 99);
  copy_bytes(workers, target.data(), source.data(), size);
  CHECK(std::equal(source.begin(), source.end(), target.begin()));

  for (const size_t period : {1, 4, 128}) {
    fill_bytes(workers, target.data(), std::as_bytes(std::span(source).first(period)), size);
    CHECK(std::equal(source.begin(), source.begin() + period, target.begin()));
    CHECK(std::equal(target.begin() + period, target.end() - 1, target.begin()));
  }
  CHECK(target.back() == 99);
}

TEST_CASE("a pattern is repeated from any address and for any length") {
  const auto write = GENERATE(&Pattern::write, &Pattern::write_around_caches);
  std::mt19937 random(Catch::rngSeed());
  for (int round = 0; round < 300; ++round) {
    // Few distinct values, so that some patterns are repeats of shorter ones.
    std::vector<std::byte> pattern(size_t{1} << random() % 8);
    std::ranges::generate(pattern, [&] { return static_cast<std::byte>(1 + random() % 2); });
    const size_t start = random() % 200;
    const size_t size = random() % (1 << random() % 14) / pattern.size() * pattern.size();
    std::vector<std::byte> actual(start + size + 200);
    std::vector<std::byte> expected = actual;
    for (size_t index = 0; index < size; ++index) expected[start + index] = pattern[index % pattern.size()];
    (Pattern(pattern).*write)(std::span(actual).subspan(start, size));
    CAPTURE(pattern.size(), start, size);
    REQUIRE((actual == expected));
  }
}

TEST_CASE("two boxes overlap exactly if they share a byte") {
  std::mt19937 random(Catch::rngSeed());
  const auto below = [&](size_t limit) { return random() % limit; };
  std::vector<std::byte> memory(1000);
  for (int round = 0; round < 500; ++round) {
    const Region region = {1 + below(3), 1 + below(3), 1 + below(3)};
    const auto random_box = [&] {
      const size_t row_pitch = region[0] + below(6);
      return PlacedBox{memory.data() + below(40),
                       Box({}, region, row_pitch, row_pitch * (region[1] + below(3)))};
    };
    const PlacedBox a = random_box();
    const PlacedBox b = random_box();
    const std::set<const std::byte*> taken = bytes_of(a);
    REQUIRE(overlap(a, b) ==
            std::ranges::any_of(bytes_of(b), [&](auto* byte) { return taken.contains(byte); }));
  }
}
