#include "emulator/device/settings.hpp"

#include <catch2/catch.hpp>
#include <cstdlib>
#include <fstream>

#include "emulator/cli/process/process.hpp"
#include "emulator/device/description.hpp"
#include "emulator/device/journal.hpp"

using namespace lockstep;
using namespace lockstep::device;
using Catch::Contains;

namespace {

class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  ~ScopedVariable() { unsetenv(name_); }

 private:
  const char* name_;
};

}  // namespace

TEST_CASE("each setting reads its variable, and gives the text back") {
  const std::map<std::string, const char*> samples = {{"subgroup-size", "8"}, {"engine", "interpreter"},
                                                      {"threads", "3"},       {"profile", "mali,intel"},
                                                      {"device-type", "cpu"}, {"devices", "2"}};
  for (const auto& [name, text] : samples) {
    const Setting& setting = *std::ranges::find(settings(), name, &Setting::name);
    const ScopedVariable variable(setting.variable, text);
    CHECK(setting.format(config_from_environment()) == text);
    CHECK(setting.format(Config{}) != text);
  }
}

TEST_CASE("a bad variable is refused with its name and the valid choices") {
  const auto [name, text, choices] = GENERATE(table<const char*, const char*, const char*>({
      {"LOCKSTEP_SUBGROUP_SIZE", "12", "1, 2, 4, 8, 16, 32, 64, 128"},
      {"LOCKSTEP_ENGINE", "fast", "auto, interpreter, jit"},
      {"LOCKSTEP_THREADS", "-1", "from 0 to"},
      {"LOCKSTEP_THREADS", "2x", "from 0 to"},
      {"LOCKSTEP_DEVICES", "0", "from 1 to"},
      {"LOCKSTEP_DEVICE_TYPE", "fpga", "gpu, cpu, accelerator, custom"},
      {"LOCKSTEP_PROFILE", "voodoo", "nvidia, amd-gcn"},
  }));
  const ScopedVariable variable(name, text);
  CHECK_THROWS_WITH(config_from_environment(), Contains(name) && Contains(text) && Contains(choices));
}

TEST_CASE("a Config is held to the same rules") {
  CHECK_THROWS_WITH(describe({.subgroup_size = 0}), Contains("subgroup-size") && Contains("128"));
  CHECK_THROWS_WITH(describe({.subgroup_size = 16, .profile = "adreno"}), Contains("sizes are 64, 128"));
}

TEST_CASE("the journal counts faults") {
  const cli::TemporaryDirectory folder;
  const std::filesystem::path file = folder.path() / "journal";
  std::ofstream(file).close();
  const ScopedVariable variable(kJournalVariable, file.c_str());
  CHECK(read_journal(file).faults == 0);
  journal_fault();
  journal_fault();
  CHECK(read_journal(file).faults == 2);
  CHECK(!read_journal(file).kernel_ran);
}
