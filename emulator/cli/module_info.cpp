#include <fmt/format.h>

#include "emulator/cli/data/element_type.hpp"
#include "emulator/cli/info.hpp"
#include "emulator/cli/text.hpp"
#include "emulator/device/declaration.hpp"
#include "emulator/device/shader/target.hpp"

namespace lockstep::cli {
namespace {

using frontend::Field;

void print_line(std::string_view label, const std::string& text) { fmt::print("  {:<14}{}\n", label, text); }

void print_fields(const frontend::Block& block) {
  for (const Field& field : block.fields) {
    const std::string stride = field.is_array ? fmt::format(", stride {}", field.axes[0].stride) : "";
    print_line("", fmt::format("  {} at byte {}{}", device::declaration(field), field.offset, stride));
  }
}

void print_shader(const frontend::Shader& shader) {
  for (const frontend::Resource& resource : shader.resources) {
    print_line(resource.slot, device::heading(resource) + (resource.is_used ? "" : ", unused"));
    print_fields(resource.block);
  }
  for (const frontend::SpecializationConstant& constant : shader.constants) {
    const std::optional<ElementType> type = ElementType::named(constant.element);
    const std::string value = type ? type->format(type->load(reinterpret_cast<const char*>(&constant.bits)))
                                   : fmt::to_string(constant.bits != 0);
    print_line(
        fmt::format("constant.{}", constant.id),
        fmt::format("{}{}{} = {}", constant.element, constant.name.empty() ? "" : " ", constant.name, value));
  }
}

}  // namespace

void print_module_info(const SourceOptions& source, const Config& config) {
  const LoadedSource loaded = load_source(source, device::describe(config));
  const std::span<const frontend::Kernel> kernels = listed_kernels(*loaded.program, source);
  fmt::print("{}: {}\n", source.file, counted(loaded.program->kernels().size(), "entry point"));
  for (const frontend::Kernel& kernel : kernels) {
    fmt::print("\n{} {}\n", kernel.shader ? "Compute shader" : "Kernel", kernel.name);
    if (const auto& size = kernel.required_local_size)
      print_line("Work-group", fmt::to_string(fmt::join(*size, "x")));
    if (const auto& size = kernel.required_subgroup_size) print_line("Subgroup", std::to_string(*size));
    if (kernel.shader) {
      print_shader(*kernel.shader);
      continue;
    }
    for (size_t index = 0; index < kernel.parameters.size(); ++index)
      print_line(std::to_string(index), device::declaration(kernel.parameters[index]));
  }
}

}  // namespace lockstep::cli
