#pragma once

#include <array>
#include <catch2/catch.hpp>

#include "emulator/engine/checked_access.hpp"
#include "tests/engines/engines.hpp"

namespace lockstep::engine::testing {

inline constexpr uint64_t kUniform = 5;

/// Runs a body that starts in the block `entry`, with %lane (also as the i64 %wide) and the uniform i32 %n at
/// hand, and that leaves its answer in the i64 %answer. A test that makes one is repeated for each engine and
/// several widths.
class Fixture {
 public:
  Fixture(const std::string& body, const std::string& callees = "")
      : width(GENERATE(1, 4, 32, 128)),
        engine_(GENERATE(from_range(all_engines()))),
        code_(engine_.compile(R"(function @main() {
          entry:
            %out = input i64 [0]
            %n = input i32 [1]
            %lane = lane i32
            %wide = zext i64 %lane)" +
                                  body + R"(
            %offset = shl i64 %wide, 3
            write %out, i64 1024, %offset, %answer
            return
          }
        )" + callees,
                              width)) {}

  std::vector<uint64_t> run(Recorder& recorder, uint64_t n = kUniform) const {
    std::vector<uint64_t> answers(width);
    code_->run(std::array{address_of(answers), n}.data(), recorder);
    return answers;
  }

  void check(const std::function<uint64_t(unsigned lane)>& expected) {
    INFO(engine_.name << " at width " << width);
    std::vector<uint64_t> answers;
    answers.reserve(width);
    for (unsigned lane = 0; lane < width; ++lane) answers.push_back(expected(lane));
    CHECK(run(recorder) == answers);
  }

  uint64_t ballot(const std::function<bool(unsigned lane)>& votes, unsigned half = 0) const {
    LaneMask mask = 0;
    for (unsigned lane = 0; lane < width; ++lane) mask |= LaneMask{votes(lane)} << lane;
    return mask >> (64 * half);
  }

  const unsigned width;
  Recorder recorder;

 private:
  Engine engine_;
  std::unique_ptr<Code> code_;
};

}  // namespace lockstep::engine::testing
