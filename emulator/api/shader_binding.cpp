#include "emulator/api/shader_binding.hpp"

#include <fmt/core.h>

#include <cstring>

#include "emulator/api/binding.hpp"
#include "isa/error.hpp"

namespace lockstep::detail {
namespace {

using device::Target;
using frontend::Field;
using frontend::Resource;
using Kind = Argument::Kind;

constexpr size_t kMostForms = 64;

bool is_view(const Argument& given) { return given.kind == Kind::View || given.kind == Kind::ConstView; }
bool is_plain(const Argument& given) {
  return given.kind == Kind::Value && given.type.kind != Type::Kind::Struct;
}

/// Empty for a struct.
std::string element_of(const Type& type) { return name_of({type.kind, type.component_size()}); }

bool holds(const Argument& given, std::string_view element, bool is_memory) {
  return given.type.kind == Type::Kind::Struct ||
         device::may_stand_for(element_of(given.type), element, is_memory);
}

[[noreturn]] void refuse(const frontend::Shader& shader, const Target& target, std::string_view declared,
                         const Argument& given) {
  const bool is_one_integer =
      is_plain(given) && given.type.components == 1 && given.type.kind != Type::Kind::Float;
  throw InputError(fmt::format("{} is declared '{}', but was given {}{}", describe(shader, target), declared,
                               describe(given),
                               is_one_integer ? fmt::format(" ({})", integer_value(given)) : ""));
}

/// The bits of one number as the shader's type, if it has that type or is an integer that fits.
std::optional<uint64_t> convert(const Argument& given, std::string_view element, size_t size) {
  if (!is_plain(given) || given.type.components != 1) return std::nullopt;
  const bool is_real = element == "half" || element == "float" || element == "double";
  if (is_real || given.type.kind == Type::Kind::Float) {
    if (element_of(given.type) != element) return std::nullopt;
    uint64_t bits = 0;
    std::memcpy(&bits, given.data, size);
    return bits;
  }
  const __int128 value = integer_value(given);
  if (!fits(value, element, size)) return std::nullopt;
  return static_cast<uint64_t>(value);
}

}  // namespace

device::Kernel Specializer::apply(const device::Kernel& kernel, const device::Description& device,
                                  const Domain& domain, std::span<const Argument> given) {
  const frontend::Shader& shader = *kernel.signature().shader;
  frontend::Specializations values;
  for (const Argument& argument : given) {
    if (!device::names_constant(shader, argument.name)) continue;
    const Target target = device::find_target(shader, argument.name);
    const frontend::SpecializationConstant& constant = shader.constants[target.index];
    const std::optional<uint64_t> bits = convert(argument, constant.element, constant.size);
    if (!bits) refuse(shader, target, constant.element, argument);
    const auto* bytes = reinterpret_cast<const uint8_t*>(&*bits);
    values[constant.id].assign(bytes, bytes + constant.size);
  }
  if (domain.local) device::add_local_size(values, shader, *domain.local);
  if (values.empty()) return kernel;
  const std::lock_guard lock(mutex_);
  if (const auto found = kernels_.find(values); found != kernels_.end()) return found->second;
  if (kernels_.size() == kMostForms) kernels_.clear();
  return kernels_.emplace(values, device::specialize(kernel, device, *binary_, values)).first->second;
}

ShaderBinding::ShaderBinding(const device::Kernel& kernel, const device::Description& device,
                             std::span<const Argument> given)
    : shader_(*kernel.signature().shader), gathered_(kernel, device) {
  std::vector<device::Request> requests;
  requests.reserve(given.size());
  for (const Argument& argument : given) requests.push_back({argument.name, is_plain(argument)});
  const std::vector<Target> targets = device::match_targets(shader_, requests);
  for (size_t index = 0; index < given.size(); ++index) {
    if (!targets[index].is_constant) bind(targets[index], given[index]);
  }
  arguments_ = &gathered_.finish();
}

void ShaderBinding::bind(const Target& target, const Argument& given) {
  if (target.field) return bind_field(target, given);
  const Resource& resource = shader_.resources[target.index];
  const bool suits = is_view(given) || (given.kind == Kind::Value && resource.is_by_value());
  if (!suits || !holds(given, resource.block.element, true))
    refuse(shader_, target, device::declaration(resource), given);
  const device::Bytes memory = memory_of(given, !resource.is_read_only);
  if (!resource.image) return gathered_.set_block(target.index, memory);
  std::vector<uint64_t> shape(given.shape.begin(), given.shape.end());
  if (given.type.components > 1) shape.push_back(given.type.components);
  gathered_.set_image(target.index, memory, element_of(given.type), std::move(shape));
}

void ShaderBinding::bind_field(const Target& target, const Argument& given) {
  const Resource& resource = shader_.resources[target.index];
  const Field& field = resource.block.fields[*target.field];
  const auto check = [&](bool suits) {
    if (!suits) refuse(shader_, target, device::declaration(field), given);
  };
  if (is_view(given) && device::holds_address(resource, field)) {
    check(!field.pointee || holds(given, field.pointee->element, true));
    return gathered_.set_address(target, memory_of(given, true));
  }
  if (field.axes.empty() && !is_view(given)) {
    const std::optional<uint64_t> bits =
        given.kind == Kind::Null && field.pointee ? 0 : convert(given, field.element, field.element_size);
    check(bits.has_value());
    return gathered_.set_field(target, field, keep(&*bits, field.element_size));
  }
  check((is_view(given) || given.kind == Kind::Value) && holds(given, field.element, field.holds_structs));
  device::Bytes numbers = memory_of(given, !resource.is_read_only);
  if (given.type.components == 3 && field.axes.size() == 1 && !field.is_array)
    numbers = numbers.first(std::min<size_t>(numbers.size(), device::numbers_size(field)));
  // A vector of three in C++ has a gap of its own, which must be the shader's.
  const Field padded = device::with_gaps(field);
  const bool has_gaps = field.is_runtime_array() ? given.type.size == device::item_stride(field)
                                                 : numbers.size() == device::numbers_size(padded);
  check(has_gaps || given.type.components != 3);
  gathered_.set_field(target, has_gaps && device::has_gaps(field) ? padded : field, numbers);
}

/// The caller's own memory, unless the shader might write to what is not the caller's to give.
device::Bytes ShaderBinding::memory_of(const Argument& given, bool is_written) {
  const size_t size = given.count * given.type.size;
  if (is_written && given.kind != Kind::View) return keep(given.data, size);
  return {static_cast<std::byte*>(const_cast<void*>(given.data)), size};
}

device::Bytes ShaderBinding::keep(const void* data, size_t size) {
  const auto* first = static_cast<const std::byte*>(data);
  return copies_.emplace_back(first, first + size);
}

}  // namespace lockstep::detail
