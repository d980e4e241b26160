#include "emulator/device/dispatch/fields.hpp"

#include <fmt/format.h>

#include <cstring>

namespace lockstep::device {
namespace {

using frontend::KernelParameter;

const char* element_name(isa::Type type) {
  switch (type) {
    case isa::Type::I8: return "char";
    case isa::Type::I16: return "short";
    case isa::Type::I32: return "int";
    case isa::Type::I64: return "long";
    case isa::Type::F32: return "float";
    case isa::Type::F64: return "double";
    default: return "";
  }
}

PointerArgument look_up(const Launch& launch, const uint8_t* bytes) {
  uint64_t address = 0;
  std::memcpy(&address, bytes, sizeof address);
  const auto found = address != 0 && launch.find_allocation ? launch.find_allocation(address) : std::nullopt;
  const Allocation bounds = found.value_or(Allocation{});
  return {bounds, address - bounds.base};
}

}  // namespace

std::vector<uint64_t> aggregate_sizes(const frontend::Kernel& kernel) {
  std::vector<uint64_t> sizes;
  sizes.reserve(kernel.parameters.size());
  for (const KernelParameter& parameter : kernel.parameters)
    sizes.push_back(parameter.kind == KernelParameter::Kind::Aggregate ? parameter.size : 0);
  return sizes;
}

frontend::Kernel with_fields(frontend::Kernel kernel, std::span<const isa::Field> fields) {
  for (const isa::Field& field : fields) {
    const std::string& whole = kernel.parameters[field.parameter].name;
    const bool is_pointer = field.type == isa::Type::Ptr;
    kernel.parameters.push_back(
        {.kind = is_pointer ? KernelParameter::Kind::Pointer : KernelParameter::Kind::Scalar,
         .name = fmt::format("{}+{}", whole.empty() ? std::to_string(field.parameter) : whole, field.offset),
         .space = is_pointer ? isa::Space::Global : isa::Space::Private,
         .element = element_name(field.stored)});
  }
  return kernel;
}

Launch with_fields(Launch launch, std::span<const isa::Field> fields) {
  launch.arguments.reserve(launch.arguments.size() + fields.size());
  for (const isa::Field& field : fields) {
    const uint8_t* bytes =
        &std::get<std::vector<uint8_t>>(launch.arguments[field.parameter]).at(field.offset);
    if (field.type == isa::Type::Ptr) {
      launch.arguments.emplace_back(look_up(launch, bytes));
    } else {
      launch.arguments.emplace_back(std::vector(bytes, bytes + isa::byte_size(field.type)));
    }
  }
  return launch;
}

}  // namespace lockstep::device
