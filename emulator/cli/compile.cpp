#include "emulator/cli/compile.hpp"

#include <algorithm>
#include <array>

#include "emulator/cli/bindings.hpp"
#include "emulator/cli/error.hpp"
#include "emulator/cli/files.hpp"
#include "emulator/cli/range.hpp"
#include "emulator/device/job.hpp"
#include "frontend/glsl/tools.hpp"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kTypicalLocalSize = 256;

struct Subject {
  const CompileOptions& options;
  std::shared_ptr<device::Device> device;
  const LoadedSource& source;
  std::span<const frontend::Kernel> kernels;
};

std::string emit_binary(const Subject& subject) { return device::write_binary(subject.source.binary); }

std::string emit_spirv(const Subject& subject) {
  const auto& modules = subject.source.binary.modules;
  if (modules.size() != 1)
    reject("the program was linked from {} SPIR-V modules, and a file holds one", modules.size());
  return {reinterpret_cast<const char*>(modules[0].data()), modules[0].size() * sizeof(uint32_t)};
}

std::string emit_spirv_text(const Subject& subject) {
  std::string text;
  for (const frontend::SpirvWords& module : subject.source.binary.modules)
    text += frontend::disassemble(module);
  return text;
}

std::string emit_glsl(const Subject& subject) {
  std::string text;
  for (const frontend::Kernel& kernel : subject.kernels) {
    if (!kernel.shader)
      reject("{} holds OpenCL kernels, and only a shader can be written as GLSL",
             subject.options.launch.source.file);
    text += frontend::glsl::tools().decompile(subject.source.binary.modules[0], kernel.name);
  }
  return text;
}

device::Size3 local_size_for(const device::Kernel& kernel, const Subject& subject) {
  if (const auto& required = kernel.signature().required_local_size) return *required;
  const uint64_t most = kernel.max_group_size(subject.device->description());
  const std::string& given = subject.options.launch.local;
  if (given.empty()) return {std::min(kTypicalLocalSize, most), 1, 1};
  const device::Size3 local = parse_local(given);
  if (std::ranges::max(local) > most || device::volume(local) > most)
    reject("--local: a work-group has at most {} work-items", most);
  return local;
}

bool describes_launch(const LaunchOptions& launch) {
  return !launch.global.empty() || !launch.groups.empty() || !launch.offset.empty() ||
         !launch.arguments.empty();
}

std::string list_launch(const Subject& subject, device::Listing listing) {
  const LaunchOptions& launch = subject.options.launch;
  const std::unique_ptr<Bindings> bindings =
      bind_arguments(subject.source, subject.device->description(), launch);
  const device::Range range = parse_range(launch, bindings->kernel().signature());
  return device::Job(subject.device, bindings->kernel(), bindings->arguments(), range).list(listing);
}

template <device::Listing Listing>
std::string emit_listing(const Subject& subject) {
  if (describes_launch(subject.options.launch)) return list_launch(subject, Listing);
  const auto& program = subject.source.program;
  std::string text;
  for (const frontend::Kernel& signature : subject.kernels) {
    const device::Kernel kernel(program, signature.name);
    text += program->executable().list(kernel.index(), Listing, local_size_for(kernel, subject),
                                       kernel.subgroup_size(subject.device->description()));
  }
  return text;
}

struct OutputForm {
  std::string_view name;
  std::string (*emit)(const Subject&);
  std::string_view extension;  ///< Of the default file; text has none, and goes to standard output.
  bool is_for_launch = false;
};

constexpr std::array<OutputForm, 7> kForms{{
    {"binary", emit_binary, ".bin"},
    {"spirv", emit_spirv, ".spv"},
    {"spvasm", emit_spirv_text},
    {"glsl", emit_glsl},
    {"isa", emit_listing<device::Listing::Isa>, "", true},
    {"llvm", emit_listing<device::Listing::Llvm>, "", true},
    {"asm", emit_listing<device::Listing::Assembly>, "", true},
}};

constexpr OutputForm kExplanation{"", emit_listing<device::Listing::Explanation>, "", true};

}  // namespace

std::vector<std::string> output_forms() {
  std::vector<std::string> names;
  names.reserve(kForms.size());
  for (const OutputForm& form : kForms) names.emplace_back(form.name);
  return names;
}

void compile(const CompileOptions& options, const Config& config) {
  const OutputForm& form =
      options.explains ? kExplanation : *std::ranges::find(kForms, options.emit, &OutputForm::name);
  if (describes_launch(options.launch) && !form.is_for_launch)
    reject("sizes and arguments are only for --explain and --emit isa, llvm or asm");
  const bool own_name = options.output.empty() && !form.extension.empty();
  const fs::path output =
      own_name ? fs::path(options.launch.source.file).filename().replace_extension(form.extension)
               : fs::path(options.output);
  if (std::error_code missing; fs::equivalent(output, options.launch.source.file, missing))
    reject("the output would replace {}: name another file with -o", options.launch.source.file);

  const auto device = std::make_shared<device::Device>(config);
  const LoadedSource source = load_source(options.launch.source, device->description());
  const std::string contents =
      form.emit({options, device, source, listed_kernels(*source.program, options.launch.source)});

  if (output.empty() || output == "-")
    std::fwrite(contents.data(), 1, contents.size(), stdout);
  else
    write_file(output, contents);
  if (own_name) tell("wrote {}", output.string());
}

}  // namespace lockstep::cli
