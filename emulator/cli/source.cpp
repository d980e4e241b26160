#include "emulator/cli/source.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include "emulator/cli/error.hpp"
#include "emulator/cli/files.hpp"
#include "emulator/device/error.hpp"

namespace lockstep::cli {
namespace {

std::string compiler_options(const SourceOptions& options) {
  std::ostringstream text;
  for (const std::string& define : options.defines) text << "-D " << std::quoted(define) << ' ';
  for (const std::string& folder : options.include_folders) text << "-I " << std::quoted(folder) << ' ';
  text << device::with_default_language(options.build_options);
  return text.str();
}

void show_log(std::string_view log) {
  if (!log.empty()) fmt::print(stderr, "{}{}", log, log.ends_with('\n') ? "" : "\n");
}

device::Binary compile_source(std::string source, const SourceOptions& options,
                              const device::Description& device) {
  const bool is_glsl = device::is_glsl(options.file);
  try {
    device::Compilation compilation =
        is_glsl ? device::compile_glsl(
                      {std::move(source), options.file, options.defines, options.include_folders},
                      options.build_options)
                : device::compile(device, {std::move(source), options.file, compiler_options(options)});
    show_log(compilation.log);
    return std::move(compilation.binary);
  } catch (const device::Error& error) {
    show_log(error.what());
    reject("it does not compile");
  }
}

device::Binary to_binary(std::string contents, const SourceOptions& options,
                         const device::Description& device) {
  if (auto binary = device::read_compiled(options.file, contents)) return std::move(*binary);
  if (contents.starts_with(ELFMAG) || contents.starts_with("#!") ||
      device::extension_of(options.file) == ".py")
    reject("it is a host program, not a kernel: give it after --, to exec, sweep or debug");
  return compile_source(std::move(contents), options, device);
}

}  // namespace

LoadedSource load_source(const SourceOptions& options, const device::Description& device) {
  std::string contents = read_file(options.file, device::kMaxBinarySize);
  return concerning(options.file, [&] {
    LoadedSource loaded{to_binary(std::move(contents), options, device)};
    loaded.binary.kind = device::Binary::Kind::Executable;
    loaded.program = std::make_shared<device::Program>(device, loaded.binary);
    return loaded;
  });
}

std::span<const frontend::Kernel> listed_kernels(const device::Program& program,
                                                 const SourceOptions& source) {
  const std::span<const frontend::Kernel> all = program.kernels();
  return source.kernel.empty() ? all : all.subspan(program.find_kernel(source.kernel), 1);
}

device::Kernel choose_kernel(const std::shared_ptr<device::Program>& program, const SourceOptions& source) {
  if (!source.kernel.empty()) return {program, source.kernel};
  const auto& kernels = program->kernels();
  if (kernels.empty()) reject("{} has no kernel", source.file);
  if (kernels.size() > 1) {
    reject("{} has {} kernels, so choose one with --kernel: {}", source.file, kernels.size(),
           fmt::join(program->kernel_names(), ", "));
  }
  return {program, kernels.front().name};
}

}  // namespace lockstep::cli
