#include "emulator/device/profiles.hpp"

#include <catch2/catch.hpp>
#include <fstream>

#include "emulator/cli/process/process.hpp"

using namespace lockstep;
using namespace lockstep::device;
using Catch::Contains;

namespace {

Description describe_file(const std::string& text, const char* name = "my gpu, é.toml") {
  const cli::TemporaryDirectory folder;
  std::ofstream(folder.path() / name) << text;
  return describe({.profile = folder.path() / name});
}

bool has_extension(const Description& device, std::string_view name) {
  return std::ranges::count(device.extensions(), name, &Capability::name) > 0;
}

}  // namespace

TEST_CASE("built-in profiles change limits and features, but not the name") {
  for (const std::string_view name : built_in_profiles()) {
    const Description device = describe({.profile = std::string(name)});
    CHECK(device.name == "Lockstep");
    CHECK(device.vendor == "Lockstep");
    CHECK(device.subgroup_sizes.size() < Description().subgroup_sizes.size());
  }
  const Description apple = describe({.profile = "apple"});
  CHECK(apple.max_group_size == 256);
  CHECK(apple.local_memory == 32768);
  CHECK(!has_extension(apple, "cl_khr_fp64"));
  CHECK(has_extension(describe({}), "cl_khr_fp64"));
}

TEST_CASE("a list of profiles gives a device each") {
  const Config config{.profile = "amd-gcn,mali"};
  REQUIRE(device_count(config) == 2);
  CHECK(describe(config, 0).subgroup_size == 64);
  CHECK(describe(config, 1).subgroup_size == 16);
}

TEST_CASE("a path in a list of profiles may have commas") {
  const cli::TemporaryDirectory folder;
  const std::string file = folder.path() / "a, b.toml";
  std::ofstream(file).close();
  CHECK(split_profiles(file + ",mali," + file) == std::vector<std::string>{file, "mali", file});
  CHECK_THROWS_WITH(split_profiles("mali,voodoo,intel"), Contains("'voodoo' is neither"));
  CHECK_THROWS_WITH(split_profiles("mali,"), Contains("'' is neither"));
}

TEST_CASE("a profile file overrides its base, however it was saved") {
  const Description device = describe_file(
      "\xEF\xBB\xBFname = \"Télé\"\r\nsubgroup_sizes = [8, 4] # Caf\xE9\r\n#\xE9\nbase = \"apple\"\r\nfp64 = "
      "true\r\n");
  CHECK(device.name == "Télé");
  CHECK(device.subgroup_sizes == std::vector<unsigned>{4, 8});
  CHECK(device.subgroup_size == 8);
  CHECK(device.max_group_size == 256);
  CHECK(device.fp64);
}

TEST_CASE("a malformed profile is refused with the place and the cause") {
  const auto [text, complaint] = GENERATE(table<const char*, const char*>({
      {"fp64 = true\nwarp = 32", "bad.toml:2:1: 'warp' is not one of base, name"},
      {"fp64 = 1", "bad.toml:1:8: fp64 must be true or false"},
      {"subgroup_sizes = [3]", "from among 1, 2, 4"},
      {"subgroup_sizes = []", "a list of sizes"},
      {"subgroup_sizes = [4, 8]\nsubgroup_size = 16", "subgroup_size must be from among 4, 8"},
      {"max_group_size = 0", "from 1 to 8192"},
      {"base = \"bad.toml\"", "one of nvidia"},
      {"name = ", "bad.toml:1:"},
      {"[\n", "bad.toml:1:"},
      {"fp64 = [}", "bad.toml:1:"},
      {"name = \"Caf\xE9\"", "bad.toml:1:8: this text is not UTF-8"},
  }));
  CHECK_THROWS_WITH(describe_file(text, "bad.toml"), Contains(complaint));
}

TEST_CASE("a profile that is too large or too deep is refused with the limit") {
  CHECK_THROWS_WITH(describe_file(std::string((1 << 20) + 1, '#')), Contains("1048576 bytes"));
  std::string key;
  for (int depth = 0; depth < 400'000; ++depth) key += "a.";
  CHECK_THROWS_WITH(describe_file("\n" + key + "a = 1"), Contains(":2:1: a line may have at most 1024 dots"));
  CHECK_THROWS_WITH(describe_file("a = " + std::string(1000, '[')), Contains("depth of 8"));
}

TEST_CASE("a profile with any one byte changed is refused with the place") {
  const std::string clean = "name = \"a\"\nsubgroup_sizes = [4, 8]\n[x.y]\nz = {w = 1.5, d = 2020-01-02}\n";
  const cli::TemporaryDirectory folder;
  const std::string file = folder.path() / "changed.toml";
  for (size_t at = 0; at < clean.size(); ++at) {
    for (const char byte : std::string_view("[]{}=,.#\"'\\\n \xE9")) {
      std::ofstream(file) << std::string(clean).replace(at, 1, 1, byte);
      Description device;
      REQUIRE_THROWS_WITH(apply_profile(file, device), Catch::StartsWith(file + ':'));
    }
  }
}
