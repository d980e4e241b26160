// Runs each shader in cases/, as written and after spirv-opt -O. Its first comments say how:
//
//   run: --groups SIZE NAME=VALUE...   as on the command line
//   expect: NAME=VALUE                 what a buffer must hold afterwards
//   tolerance: X                       how far lavapipe's floats may be from ours
//   not-on-lavapipe: WHY
//
// A shader that has the buffers `got` and `want` must make them equal. Any other must give the same bits at
// every subgroup size.
#include <algorithm>
#include <catch2/catch.hpp>
#include <filesystem>
#include <map>
#include <spirv-tools/optimizer.hpp>

#include "emulator/cli/bindings.hpp"
#include "emulator/cli/files.hpp"
#include "emulator/cli/range.hpp"
#include "emulator/cli/text.hpp"
#include "emulator/device/job.hpp"
#include "frontend/shader.hpp"
#include "tests/shaders/vulkan/host.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;
using Results = std::map<std::string, cli::Array>;

std::vector<fs::path> case_files() {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(LOCKSTEP_SHADER_CASES)) {
    if (file.extension() != ".glsl") files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

struct Case {
  Case(const fs::path& file, bool is_optimized) {
    const std::string text = cli::read_file(file);
    for (const std::string_view line : cli::split(text, "\n")) {
      const std::vector<std::string_view> words = cli::split(line, " ");
      if (words.size() < 3 || (words[0] != "//" && words[0] != ";")) continue;
      if (words[1] == "run:")
        launch = {.groups = std::string(words[3]), .arguments = {words.begin() + 4, words.end()}};
      if (words[1] == "expect:") launch.expectations.emplace_back(words[2]);
      if (words[1] == "tolerance:") tolerance = std::stod(std::string(words[2]));
      runs_on_lavapipe &= words[1] != "not-on-lavapipe:";
    }
    source = cli::load_source({file}, device::describe({}));
    if (is_optimized) optimize();
  }

  void optimize() {
    spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
    spvtools::ValidatorOptions layouts;
    layouts.SetScalarBlockLayout(true);
    frontend::SpirvWords& module = source.binary.modules[0];
    REQUIRE(optimizer.RegisterPerformancePasses().Run(module.data(), module.size(), &module, layouts, false));
    source.program = std::make_shared<device::Program>(device::describe({}), source.binary);
  }

  std::unique_ptr<cli::Bindings> bind(const device::Description& device) const {
    return cli::bind_arguments(source, device, launch);
  }

  cli::LaunchOptions launch;
  double tolerance = 0;
  bool runs_on_lavapipe = true;
  cli::LoadedSource source;
};

void check_equal(const cli::Array& actual, const cli::Array& expected, double tolerance = 0) {
  REQUIRE(actual.bytes.size() == expected.bytes.size());
  const cli::Differences differences = compare(
      actual, expected, actual.type.is_float() ? cli::Tolerance{tolerance, tolerance} : cli::Tolerance{});
  for (const size_t index : differences.first)
    UNSCOPED_INFO(actual.subscripts(index) << " is " << actual.get(index) << ", not " << expected.get(index));
  CHECK(differences.count == 0);
}

void check_equal(const Results& actual, const Results& expected, double tolerance = 0) {
  for (const auto& [name, array] : expected) {
    CAPTURE(name);
    check_equal(actual.at(name), array, tolerance);
  }
}

Results outputs_of(cli::Bindings& bindings) {
  Results results;
  for (const size_t buffer : bindings.outputs())
    results[bindings.name_of(buffer)] = bindings.contents(buffer);
  REQUIRE(!results.empty());
  return results;
}

Results run_on_lockstep(const Case& test, Engine engine, unsigned size) {
  const auto device = std::make_shared<device::Device>(Config{.subgroup_size = size, .engine = engine});
  const auto bindings = test.bind(device->description());
  const device::Job job(device, bindings->kernel(), bindings->arguments(),
                        parse_range(test.launch, bindings->kernel().signature()));
  for (const auto& diagnostic : job.run().diagnostics) FAIL_CHECK(diagnostic.message);
  for (const std::string& text : test.launch.expectations) {
    const cli::Assignment expectation(text);
    const size_t buffer = bindings->find_buffer(expectation.name);
    check_equal(bindings->contents(buffer), bindings->parse(buffer, expectation.value));
  }
  return outputs_of(*bindings);
}

/// `arguments` are used in place. On lavapipe too a buffer's device address is its host address, so the
/// addresses among them hold.
void add_resources(vulkan::Dispatch& dispatch, const frontend::Shader& shader,
                   std::vector<device::Argument>& arguments) {
  for (size_t index = 0; index < arguments.size(); ++index) {
    const frontend::Resource& resource = shader.resources[index];
    if (!resource.is_used || (index > 0 && resource.slot == shader.resources[index - 1].slot)) continue;
    vulkan::Descriptor descriptor{.is_uniform = resource.is_by_value()};
    if (const auto* pointer = std::get_if<device::PointerArgument>(&arguments[index])) {
      descriptor.memory = {reinterpret_cast<std::byte*>(pointer->bounds.base), pointer->bounds.size};
      if (const auto& facts = pointer->image) {
        descriptor.image = {*resource.image, resource.texel.name};
        std::copy_n(facts->begin() + ImageWidth, 3, descriptor.image->size.begin());
      }
    } else {
      descriptor.memory = std::as_writable_bytes(std::span(std::get<std::vector<uint8_t>>(arguments[index])));
    }
    if (resource.kind == frontend::Resource::Kind::PushConstants) {
      dispatch.push_constants.assign(descriptor.memory.begin(), descriptor.memory.end());
      dispatch.push_constants.resize(isa::align_up(descriptor.memory.size(), sizeof(uint32_t)));
      continue;
    }
    const std::vector<std::string_view> slot = cli::split(resource.slot, ".");
    descriptor.set = *cli::parse_whole<uint32_t>(slot[0]);
    descriptor.binding = *cli::parse_whole<uint32_t>(slot[1]);
    dispatch.descriptors.push_back(descriptor);
  }
}

Results run_on_lavapipe(const Case& test) {
  const device::Description description = device::describe({});
  const auto bindings = test.bind(description);
  const frontend::Shader& shader = *bindings->kernel().signature().shader;
  vulkan::Dispatch dispatch{
      .spirv = test.source.binary.modules[0], .entry_point = shader.name, .groups = {1, 1, 1}};
  std::ranges::copy(cli::parse_sizes(test.launch.groups), dispatch.groups.begin());
  for (const frontend::SpecializationConstant& constant : shader.constants)
    dispatch.constants[constant.id] = constant.bits;
  std::vector<std::shared_ptr<device::Buffer>> buffers;
  std::vector<device::Argument> arguments = bindings->arguments().capture(description, buffers);
  add_resources(dispatch, shader, arguments);
  const vulkan::Job job(dispatch);
  job.run();
  job.read_back();
  return outputs_of(*bindings);
}

void for_each_case(void (*check)(const Case&)) {
  for (const fs::path& file : case_files()) {
    for (const bool is_optimized : {false, true}) {
      DYNAMIC_SECTION(file.stem().string() << (is_optimized ? " -O" : "")) {
        check(Case(file, is_optimized));
      }
    }
  }
}

TEST_CASE("shaders are right on both engines at every subgroup size") {
  for_each_case([](const Case& test) {
    const Results first = run_on_lockstep(test, Engine::Interpreter, 1);
    for (const Engine engine : {Engine::Interpreter, Engine::Jit}) {
      for (const unsigned size : device::describe({}).subgroup_sizes) {
        CAPTURE(engine, size);
        const Results results = run_on_lockstep(test, engine, size);
        if (results.contains("want")) {
          check_equal(results.at("got"), results.at("want"));
          CHECK(results.at("subgroup_size").get(0) == size);
        } else {
          check_equal(results, first);
        }
      }
    }
  });
}

TEST_CASE("shaders give what lavapipe gives at its subgroup size") {
  for_each_case([](const Case& test) {
    if (!test.runs_on_lavapipe) return;
    check_equal(run_on_lockstep(test, Engine::Interpreter, vulkan::subgroup_size()), run_on_lavapipe(test),
                test.tolerance);
  });
}

}  // namespace
}  // namespace lockstep
