#include <catch2/catch.hpp>
#include <filesystem>

#include "emulator/device/source_file.hpp"
#include "tests/fuzz/targets.hpp"

namespace lockstep::fuzz {
namespace {

TEST_CASE("each kept input is accepted, or refused if its name says so") {
  for (const auto& target : std::filesystem::directory_iterator(CASES)) {
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(target)) {
      CAPTURE(file);
      CHECK(feed(target.path().filename().string(), device::read_file(file)) ==
            (file.extension() != ".refused"));
    }
  }
}

}  // namespace
}  // namespace lockstep::fuzz
