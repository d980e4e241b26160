#include "lockstep/program.hpp"

#include <fmt/core.h>

#include "emulator/api/shader_binding.hpp"
#include "emulator/api/state.hpp"
#include "emulator/device/declaration.hpp"
#include "emulator/device/float_environment.hpp"
#include "emulator/device/source_file.hpp"

namespace lockstep {
namespace {

using detail::Access;
using detail::ProgramState;
using detail::refusing_with;

device::Compilation compile(const Device& target, const Source& source, std::string_view options) {
  return device::compile(Access::state(target)->description(),
                         {source.text, source.name, device::with_default_language(options)});
}

ProgramState link(const Device& target, device::Binary binary, std::string log = {}) {
  const auto& owner = Access::state(target);
  auto program = std::make_shared<device::Program>(owner->description(), binary);
  return {owner, std::make_shared<device::Binary>(std::move(binary)), std::move(program), std::move(log)};
}

ProgramState build_glsl(const Device& target, frontend::glsl::Source source, std::string_view options) {
  return refusing_with<BuildError>([&] {
    device::Compilation compilation = device::compile_glsl(std::move(source), std::string(options));
    return link(target, std::move(compilation.binary), std::move(compilation.log));
  });
}

}  // namespace

const std::string& Kernel::name() const { return state_->kernel.signature().name; }
std::string Kernel::signature() const { return device::declaration(state_->kernel.signature()); }
unsigned Kernel::subgroup_size() const { return state_->kernel.subgroup_size(state_->owner->description()); }
size_t Kernel::max_tile_size() const { return state_->kernel.max_group_size(state_->owner->description()); }

Program::Program(ProgramState state) : state_(std::make_shared<ProgramState>(std::move(state))) {}

Program Program::from_source(const Device& device, std::string_view text, std::string_view options) {
  return from_sources(device, {{frontend::CompileRequest().file_name, std::string(text)}}, options);
}

Program Program::from_sources(const Device& device, const std::vector<Source>& sources,
                              std::string_view options) {
  if (sources.empty()) throw BuildError("a program needs at least one source");
  return Program(refusing_with<BuildError>([&] {
    std::vector<device::Binary> objects;
    std::string log;
    for (const Source& source : sources) {
      device::Compilation compilation = compile(device, source, options);
      objects.push_back(std::move(compilation.binary));
      log += compilation.log;
    }
    return link(device, device::combine(objects, device::Binary::Kind::Executable), std::move(log));
  }));
}

Program Program::from_glsl(const Device& device, std::string_view text, std::string_view options) {
  return Program(build_glsl(device, {std::string(text), "shader.comp"}, options));
}

Program Program::from_file(const Device& device, const std::filesystem::path& file,
                           std::string_view options) {
  std::string contents =
      refusing_with<BuildError>([&] { return device::read_file(file, device::kMaxBinarySize); });
  bool is_glsl = false;
  try {
    if (auto binary = device::read_compiled(file, contents)) return Program(link(device, std::move(*binary)));
    is_glsl = device::is_glsl(file);
  } catch (const InputError& error) {
    throw BuildError(fmt::format("{}: {}", file.string(), error.what()));
  }
  if (is_glsl) return Program(build_glsl(device, {std::move(contents), file}, options));
  return from_sources(device, {{file, std::move(contents)}}, options);
}

Program Program::from_spirv(const Device& device, std::span<const uint32_t> words) {
  return from_spirv(device,
                    std::string_view(reinterpret_cast<const char*>(words.data()), words.size_bytes()));
}

Program Program::from_spirv(const Device& device, std::string_view module) {
  const device::DefaultFloatEnvironment for_literals;
  return Program(
      refusing_with<BuildError>([&] { return link(device, {.modules = {frontend::read_spirv(module)}}); }));
}

Program Program::on(const Device& device) const {
  ProgramState state = *state_;
  state.owner = Access::state(device);
  // Sharing keeps the code compiled so far, but another profile has to check the program against its limits.
  const bool can_share = state.owner->config.profile == state_->owner->config.profile &&
                         state.owner->index == state_->owner->index && state.program->variables_size() == 0;
  if (!can_share) {
    state.program = refusing_with<BuildError>(
        [&] { return std::make_shared<device::Program>(state.owner->description(), *state.binary); });
  }
  return Program(std::move(state));
}

Kernel Program::kernel(std::string_view name) const {
  return Kernel(refusing_with<Error>([&] {
    detail::KernelState state{state_->owner, {state_->program, name}};
    if (state.kernel.signature().shader)
      state.specializer = std::make_shared<detail::Specializer>(state_->binary);
    return std::make_shared<detail::KernelState>(std::move(state));
  }));
}

std::vector<std::string> Program::kernel_names() const { return state_->program->kernel_names(); }
const std::string& Program::log() const { return state_->log; }

}  // namespace lockstep
