#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <numeric>
#include <set>
#include <sstream>

#include "emulator/check/host_memory.hpp"
#include "emulator/device/job.hpp"
#include "emulator/device/source_file.hpp"

// Runs the kernels under cases/, as case.h describes.

namespace lockstep::device {
namespace {

constexpr uint64_t kGroup = 128;
constexpr uint64_t kItems = 4 * kGroup;

/// Each as "LINE KIND".
using Faults = std::multiset<std::string>;

/// By kernel.
std::map<std::string, Faults> expected_faults(const std::string& source) {
  std::map<std::string, Faults> expected;
  std::istringstream lines(source);
  std::string kernel;
  unsigned number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.starts_with("CASE(")) expected[kernel = line.substr(5, line.find(')') - 5)];
    const size_t mark = line.find("// [");
    if (mark == std::string::npos) continue;
    const size_t end = line.find(']', mark);
    // In a function, the comment goes on to name the kernel.
    const std::string owner = end + 1 < line.size() ? line.substr(line.rfind(' ') + 1) : kernel;
    expected[owner].insert(fmt::format("{} {}", number, line.substr(mark + 4, end - mark - 4)));
  }
  return expected;
}

std::vector<Diagnostic> run_case(const std::shared_ptr<Device>& device, const Kernel& kernel) {
  enum { kOut, kIn, kFresh, kFlags, kSink, kShared };
  std::array<std::shared_ptr<Buffer>, kShared> buffers;
  for (auto& buffer : buffers) buffer = Buffer::allocate(device->description(), 4 * kItems * sizeof(int));
  std::iota(reinterpret_cast<int*>(buffers[kIn]->data()),
            reinterpret_cast<int*>(buffers[kIn]->data()) + 4 * kItems, 0);
  check::track_contents(buffers[kFresh]->data(), buffers[kFresh]->size(), false);
  buffers[kIn]->permission = Permission::ReadOnly;
  buffers[kSink]->permission = Permission::WriteOnly;
  Arguments arguments(kernel);
  for (size_t index = 0; index < buffers.size(); ++index) arguments.set_buffer(index, buffers[index]);
  arguments.set_local(kShared, 4 * kGroup * sizeof(int));
  return Job(device, kernel, arguments, {.global = {kItems, 1, 1}, .local = Size3{kGroup, 1, 1}})
      .run()
      .diagnostics;
}

TEST_CASE("each faulty kernel is reported where it should be, and its twin is not") {
  const std::string file =
      fmt::format("{}/cases/{}.cl", SOURCE_DIR,
                  GENERATE("bounds", "races", "atomics", "uninitialised", "barriers", "subgroups"));
  const std::string source = read_file(file);
  const Description description{.check = Check::All};
  const auto program =
      std::make_shared<Program>(description, compile(description, {source, file, "-cl-std=CL3.0"}).binary);
  const auto cases = expected_faults(source);
  REQUIRE(cases.size() == program->kernels().size());

  const std::vector<std::pair<unsigned, Engine>> settings = {
      {8, Engine::Interpreter}, {32, Engine::Interpreter}, {64, Engine::Interpreter}, {32, Engine::Jit}};
  for (const auto& [size, engine] : settings) {
    const auto device =
        std::make_shared<Device>(Config{.subgroup_size = size, .engine = engine, .check = Check::All});
    for (const auto& [name, expected] : cases) {
      REQUIRE(expected.empty() == name.ends_with("_twin"));
      std::string reports =
          fmt::format("{} at size {} on the {}", name, size, engine == Engine::Jit ? "JIT" : "interpreter");
      Faults found;
      for (const Diagnostic& diagnostic : run_case(device, {program, name})) {
        found.insert(fmt::format("{} {}", diagnostic.line, diagnostic.kind));
        reports += '\n' + format_diagnostic(diagnostic);
      }
      INFO(reports);
      CHECK(found == expected);
    }
  }
}

}  // namespace
}  // namespace lockstep::device
