#include <catch2/catch.hpp>
#include <filesystem>
#include <set>

#include "emulator/debug/debugger.hpp"
#include "emulator/device/description.hpp"
#include "emulator/device/dispatch/executable.hpp"
#include "emulator/device/source_file.hpp"
#include "frontend/build.hpp"
#include "frontend/opencl_c/compiler.hpp"
#include "tests/kernels/case_file.hpp"

namespace lockstep::tests {
namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<uint8_t>;
using frontend::KernelParameter;

/// The cases run a second time with the debugger's engine attached, which must change no result.
debug::Debugger* const kDebugger = debug::Debugger::attached();

frontend::SpirvWords compile(const fs::path& path, const std::string& source) {
  frontend::CompileRequest request{.source = source, .file_name = path, .options = "-cl-std=CL3.0"};
  if (kDebugger != nullptr) request.options += " -g";
  const device::Description device;
  for (const auto& capabilities : {device.extensions(), device.language_features()}) {
    for (const device::Capability& capability : capabilities)
      request.extensions.emplace_back(capability.name);
  }
  const frontend::CompileResult result = frontend::compile_opencl_c(request);
  INFO(result.log);
  REQUIRE(result.status == frontend::CompileStatus::Success);
  return result.spirv;
}

/// One parameter's memory, before a run and as it should be after.
struct Data {
  Data(const Case& test, const KernelParameter& parameter, size_t position) {
    const std::string key = parameter.name.empty() ? std::to_string(position) : parameter.name;
    if (test.results.contains(key)) expected = encode_numbers(test.results.at(key), parameter.element);
    if (parameter.space == isa::Space::Local) {
      bytes.resize(std::stoul(test.values.at(key)));
    } else {
      bytes = test.values.contains(key) ? encode_numbers(test.values.at(key), parameter.element)
                                        : Bytes(expected.value().size());
    }
  }

  device::Argument as_argument(const KernelParameter& parameter) {
    if (parameter.kind != KernelParameter::Kind::Pointer) return bytes;
    if (parameter.space == isa::Space::Local) return device::LocalArgument{bytes.size()};
    return device::PointerArgument{{reinterpret_cast<uint64_t>(bytes.data()), bytes.size()}};
  }

  Bytes bytes;
  std::optional<Bytes> expected;
};

void check_diagnostics(const std::vector<device::Diagnostic>& found,
                       const std::vector<device::Diagnostic>& expected) {
  for (size_t index = 0; index < found.size(); ++index) {
    INFO("line " << found[index].line << ": " << found[index].message);
    REQUIRE(index < expected.size());
    CHECK(found[index].line == expected[index].line);
    CHECK_THAT(found[index].message, Catch::Contains(expected[index].message));
    CHECK(found[index].fails_launch == expected[index].fails_launch);
  }
  CHECK(found.size() == expected.size());
}

void run(const std::shared_ptr<const frontend::Program>& program, const Case& test, device::Launch launch) {
  static device::Workers workers(2);
  const auto kernel = std::ranges::find(program->kernels, test.kernel, &frontend::Kernel::name);
  REQUIRE(kernel != program->kernels.end());
  std::vector<Data> data;
  data.reserve(kernel->parameters.size());
  for (const KernelParameter& parameter : kernel->parameters) {
    launch.arguments.push_back(data.emplace_back(test, parameter, data.size()).as_argument(parameter));
  }
  // Each run starts with fresh program-scope variables.
  const device::LaunchResult result =
      device::Executable(program).launch(kernel - program->kernels.begin(), launch, workers);

  check_diagnostics(result.diagnostics, test.diagnostics);
  if (kDebugger == nullptr) CHECK(result.printed == test.printed);  // The debugger prints at once.
  size_t checked = 0;
  for (size_t index = 0; index < data.size(); ++index) {
    if (!data[index].expected) continue;
    ++checked;
    const KernelParameter& parameter = kernel->parameters[index];
    CAPTURE(parameter.name);
    CHECK(decode_numbers(data[index].bytes, parameter.element) ==
          decode_numbers(*data[index].expected, parameter.element));
  }
  CHECK(checked == test.results.size());
}

void run_all(const CaseFile& file, const frontend::SpirvWords& module) {
  const auto program = kDebugger != nullptr
                           ? kDebugger->build({&module, 1})
                           : std::make_shared<const frontend::Program>(frontend::build_program({&module, 1}));
  CHECK(program->kernels.size() <= file.cases.size());
  for (const Case& test : file.cases) {
    for (const device::Engine engine : {device::Engine::Interpreter, device::Engine::Jit}) {
      if (kDebugger != nullptr && engine == device::Engine::Jit) continue;
      for (const unsigned size : {1, 8, 32, 128}) {
        INFO(test.kernel << (engine == device::Engine::Jit ? " on the JIT" : " on the interpreter")
                         << " with subgroups of " << size);
        run(program, test,
            {.range = test.range,
             .subgroup_size = size,
             .engine = engine,
             .exact_subgroups = kDebugger != nullptr});
      }
    }
  }
}

TEST_CASE("kernel cases") {
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(LOCKSTEP_CASES), {})) {
    if (path.extension() == ".h") continue;
    const bool is_source = path.extension() == ".cl";
    const CaseFile file = read_case_file(path);
    DYNAMIC_SECTION(path.filename().string()) {
      run_all(file, is_source ? compile(path, file.text) : frontend::read_spirv(file.text));
    }
    if (!is_source || file.is_source_only) continue;
    const fs::path optimised = LOCKSTEP_OPTIMISED_CASES / path.filename().replace_extension(".spv");
    DYNAMIC_SECTION(optimised.filename().string()) {
      run_all(file, frontend::read_spirv(device::read_file(optimised)));
    }
  }
}

}  // namespace
}  // namespace lockstep::tests
