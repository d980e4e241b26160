#include <algorithm>
#include <numeric>
#include <thread>

#include "tests/engines/fixture.hpp"

namespace lockstep::engine::testing {
namespace {

TEST_CASE("the host serves each active lane in turn, or the wave once") {
  Fixture test(R"(
    %skips = eq bool %lane, i32 2
    branch %skips, join, body
  body:
    %each = host i64 [print] %wide, 10, %wide
    %once = host i64 [yield] 3
    fence [1]
    %sum = add i64 %each, %once
    jump join
  join:
    %answer = phi i64 entry: 0, body: %sum)");
  test.check([](unsigned lane) { return lane == 2 ? 0 : 2 * lane + 13; });
  std::vector<unsigned> lanes(test.width);
  std::iota(lanes.begin(), lanes.end(), 0);
  std::erase(lanes, 2);
  lanes.push_back(0);
  CHECK(test.recorder.served_lanes == lanes);
}

TEST_CASE("an observer is shown the chosen lanes at once, and may answer them") {
  Fixture test(R"(
    %chosen = ne bool %lane, i32 0
    %odd = ult bool %lane, i32 3
    %never = ult bool i32 1000, %lane
    %small = trunc i8 %lane
    %sum = observe i32 [checker 5] %chosen, %wide, %n, %odd, %small, f32 0x10
    %silent = observe i32 [checker 0] bool 1, %lane
    %unseen = observe i32 [checker 7] %never, %lane
    observe [debugger 1] bool 1
    %both = add i32 %sum, %silent
    %all = add i32 %both, %unseen
    %answer = zext i64 %all)");
  test.check(
      [](unsigned lane) { return lane == 0 ? 0 : 5 + 1 + 2 * lane + kUniform + (lane < 3 ? 1 : 0) + 16; });
}

TEST_CASE("a run may start another while it waits for the host") {
  Fixture test(R"(
    %product = mul i32 %lane, %n
    %zero = host i64 [yield]
    %kept = zext i64 %product
    %answer = add i64 %kept, %zero)");
  std::vector<uint64_t> inner;
  test.recorder.while_serving = [&] {
    Recorder recorder;
    inner = test.run(recorder, 1000);
  };
  test.check([](unsigned lane) { return lane * kUniform; });
  CHECK(inner.back() == (test.width - 1) * 1000);
}

TEST_CASE("a run may start after its thread's objects are destroyed, as one from an exit handler does") {
  Fixture test(R"(
    %answer = add i64 %wide, 1)");
  struct Farewell {
    std::function<void()> action;
    ~Farewell() { action(); }
  };
  std::vector<uint64_t> early, late;
  bool spares_the_host = false;
  std::thread([&] {
    // It is made before anything of the engine's, so it is destroyed after.
    thread_local Farewell farewell;
    farewell.action = [&] {
      // These take over whatever memory the engine has freed.
      std::vector<std::string> blocks;
      for (size_t size = 16; size < 8192; size += 16) blocks.emplace_back(size, '#');
      late = test.run(test.recorder);
      spares_the_host = std::ranges::all_of(
          blocks, [](const std::string& block) { return block.find_first_not_of('#') == std::string::npos; });
    };
    early = test.run(test.recorder);
  }).join();
  CHECK(late == early);
  CHECK(spares_the_host);
}

}  // namespace
}  // namespace lockstep::engine::testing
