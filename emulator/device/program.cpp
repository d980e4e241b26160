#include "emulator/device/program.hpp"

#include <fmt/format.h>
#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "emulator/debug/debugger.hpp"
#include "emulator/device/cache/compilers.hpp"
#include "emulator/device/error.hpp"
#include "emulator/device/float_environment.hpp"

namespace lockstep::device {
namespace {

/// Up to OpenCL C 1.2, which is also the default, work-groups are always uniform.
bool language_needs_uniform_groups(const std::string& options) {
  constexpr std::string_view kLanguage = "-cl-std=";
  bool uniform = true;
  for (const std::string& option : split_options(options)) {
    if (option.starts_with(kLanguage)) uniform = option.find("1.") != std::string::npos;
  }
  return uniform;
}

/// The compiler refuses such source, but a module may have been made for another device.
void check_capabilities(const Description& device, const frontend::SpirvWords& module) {
  if (device.fp16 && device.fp64 && device.atomic64) return;
  const std::vector<uint32_t> declared = frontend::declared_capabilities(module);
  const auto check = [&](bool present, SpvCapability capability, const char* name) {
    if (present || std::ranges::count(declared, capability) == 0) return;
    refuse(Problem::Build, "the program needs the SPIR-V capability {}, which the device's profile lacks",
           name);
  };
  check(device.fp16, SpvCapabilityFloat16, "Float16");
  check(device.fp64, SpvCapabilityFloat64, "Float64");
  check(device.atomic64, SpvCapabilityInt64Atomics, "Int64Atomics");
}

void check_cluster_sizes(const isa::Module& module) {
  for (const isa::Function& function : module.functions) {
    for (const isa::Instruction& note : function.values) {
      if (note.op != isa::Op::Note || note.as<isa::Note>().kind != isa::Note::Cluster) continue;
      if (const auto size = function.constant_bits(note.operands[0]); size && !std::has_single_bit(*size))
        refuse(Problem::Build, "a cluster size of {} is not a power of two", *size);
    }
  }
}

std::shared_ptr<const frontend::Program> link(const Description& device, const Binary& binary) {
  // Constants are folded on this thread, whose owner may have changed its rounding mode.
  const DefaultFloatEnvironment environment;
  for (const frontend::SpirvWords& module : binary.modules) check_capabilities(device, module);
  debug::Debugger* const debugger = debug::Debugger::attached();
  auto program = debugger != nullptr
                     ? debugger->build(binary.modules)
                     : std::make_shared<const frontend::Program>(frontend::build_program(binary.modules));
  if (!(device.check & Check::Subgroup)) check_cluster_sizes(program->module);
  for (const frontend::Kernel& kernel : program->kernels) {
    if (!kernel.required_subgroup_size) continue;
    device.check_subgroup_size(*kernel.required_subgroup_size, "kernel " + kernel.name + " requires");
  }
  for (const isa::Global& global : program->module.globals) {
    if (global.space == isa::Space::Global && global.size > device.max_variable_size) {
      refuse(Problem::Build, "the variable {} has {} bytes, and the device allows {}", global.name,
             global.size, device.max_variable_size);
    }
  }
  return program;
}

}  // namespace

std::vector<std::string> split_options(const std::string& options) {
  std::istringstream words(options);
  return {std::istream_iterator<std::string>(words), {}};
}

bool asks_for_uniform_groups(const std::string& options) {
  return std::ranges::count(split_options(options), "-cl-uniform-work-group-size") > 0;
}

Compilation compile(const Description& device, frontend::CompileRequest request) {
  request.extensions.clear();
  for (const auto& capabilities : {device.extensions(), device.language_features()}) {
    for (const Capability& capability : capabilities) request.extensions.emplace_back(capability.name);
  }
  debug::Debugger* const debugger = debug::Debugger::attached();
  if (debugger != nullptr) request.options.insert(0, "-g ");
  frontend::CompileResult result = compile_source(device.cache, request);
  if (result.status != frontend::CompileStatus::Success) {
    const bool bad_options = result.status == frontend::CompileStatus::BadOptions;
    throw Error(bad_options ? Problem::BuildOptions : Problem::Build, result.log);
  }
  if (debugger != nullptr) debugger->remember_source(request, result.spirv);
  const bool uniform =
      language_needs_uniform_groups(request.options) || asks_for_uniform_groups(request.options);
  Compilation compilation{{Binary::Kind::Object, uniform}, std::move(result.log)};
  compilation.binary.modules.push_back(std::move(result.spirv));
  compilation.binary.sources[request.file_name] = std::move(request.source);
  for (frontend::Header& header : request.headers)
    compilation.binary.sources["./" + header.name] = std::move(header.text);
  return compilation;
}

Binary combine(std::span<const Binary> parts, Binary::Kind kind) {
  Binary whole{kind};
  for (const Binary& part : parts) {
    whole.uniform_groups |= part.uniform_groups;
    for (const auto& [name, text] : part.sources) {
      // There is no telling which of two files of one name a line is in.
      if (std::string& known = whole.sources.try_emplace(name, text).first->second; known != text)
        known.clear();
    }
    whole.modules.insert(whole.modules.end(), part.modules.begin(), part.modules.end());
  }
  return whole;
}

Program::Program(const Description& device, const Binary& binary)
    : linked_(link(device, binary)),
      uniform_groups_(binary.uniform_groups),
      executable_(linked_, device.cache),
      checks_(binary.sources) {}

std::vector<std::string> Program::kernel_names() const {
  std::vector<std::string> names;
  names.reserve(kernels().size());
  for (const frontend::Kernel& kernel : kernels()) names.push_back(kernel.name);
  return names;
}

size_t Program::find_kernel(std::string_view name) const {
  const auto found = std::ranges::find(kernels(), name, &frontend::Kernel::name);
  if (found != kernels().end()) return found - kernels().begin();
  if (kernels().empty()) refuse(Problem::KernelName, "there is no kernel '{}': the program has none", name);
  refuse(Problem::KernelName, "there is no kernel '{}': the program has {}", name,
         fmt::to_string(fmt::join(kernel_names(), ", ")));
}

uint64_t Program::variables_size() const {
  uint64_t total = 0;
  for (const isa::Global& global : linked_->module.globals) {
    if (global.space == isa::Space::Global) total += global.size;
  }
  return total;
}

bool Program::is_news(size_t kernel, const Diagnostic& diagnostic) {
  Fault fault{kernel,
              diagnostic.kind,
              diagnostic.file,
              diagnostic.line,
              diagnostic.column,
              diagnostic.fails_launch,
              diagnostic.notes.empty() ? 0 : diagnostic.notes.back().line};
  const std::lock_guard lock(mutex_);
  return reported_.insert(std::move(fault)).second;
}

}  // namespace lockstep::device
