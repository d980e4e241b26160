#include "emulator/device/dispatch/width_search.hpp"

#include <catch2/catch.hpp>
#include <map>

#include "emulator/device/dispatch/variants.hpp"

namespace lockstep::device {
namespace {

using namespace std::chrono_literals;
using Widths = std::vector<unsigned>;

struct Outcome {
  Widths tried;
  unsigned best;
};

/// Plays a whole search, given what a stretch of work-groups takes at each width, in milliseconds.
Outcome search(const std::map<unsigned, double>& times, unsigned first) {
  Widths widths;
  widths.reserve(times.size());
  for (const auto& entry : times) widths.push_back(entry.first);
  WidthSearch search(widths, first);
  Outcome outcome{{}, first};
  while (const std::optional<unsigned> width = search.count(1s, 10ms)) {
    outcome.tried.push_back(*width);
    search.begin(std::make_shared<Variant>());
    while (search.contest()->verdict() == Contest::Verdict::Open)
      search.contest()->add_pair(times.at(outcome.best) * 1ms, times.at(*width) * 1ms);
    if (search.take_winner()) outcome.best = *width;
  }
  return outcome;
}

TEST_CASE("the search for a width passes over a tie, and stops at a clear loss") {
  const Outcome outcome = search({{1, 20}, {8, 4}, {16, 2}, {32, 1}, {64, 2}, {128, 2}}, 128);
  CHECK(outcome.tried == Widths{64, 32, 16});
  CHECK(outcome.best == 32);
}

TEST_CASE("the search for a width goes both ways until one wins") {
  const Outcome outcome = search({{8, 3}, {16, 2.1}, {32, 2}, {64, 1.5}, {128, 1.49}}, 32);
  CHECK(outcome.tried == Widths{16, 64, 128});
  CHECK(outcome.best == 64);
}

TEST_CASE("a kernel earns another width only by running for longer than builds take") {
  WidthSearch search({16, 32}, 32);
  CHECK_FALSE(search.count(30ms, 10ms));
  CHECK(search.count(30ms, 10ms) == 16U);
}

TEST_CASE("one interrupted turn does not decide a contest") {
  Contest contest(nullptr);
  contest.add_pair(500ms, 1ms);
  while (contest.verdict() == Contest::Verdict::Open) contest.add_pair(1ms, 1.1ms);
  CHECK(contest.verdict() == Contest::Verdict::Lost);
}

}  // namespace
}  // namespace lockstep::device
