#include "emulator/api/binding.hpp"

#include <fmt/core.h>

#include <cstring>
#include <limits>

#include "emulator/device/declaration.hpp"
#include "isa/error.hpp"

namespace lockstep::detail {
namespace {

using frontend::KernelParameter;
using Kind = Argument::Kind;

/// SPIR-V from other compilers may keep neither signs nor `const`, and has `void*` as a pointer to bytes.
bool keeps_source_types(const KernelParameter& parameter) { return !parameter.type_name.empty(); }

std::string_view without_sign(std::string_view element) { return element.substr(element.starts_with('u')); }

bool is_integer(const KernelParameter& parameter) {
  const std::string_view base = without_sign(parameter.element);
  return parameter.kind == KernelParameter::Kind::Scalar &&
         (base == "char" || base == "short" || base == "int" || base == "long");
}

bool is_integer(const Type& type) {
  return type.components == 1 && (type.kind == Type::Kind::Signed || type.kind == Type::Kind::Unsigned);
}

/// A struct may stand for a struct or a vector of its size. Numbers must have the same scalar type.
bool has_same_element(const KernelParameter& parameter, const Type& type) {
  if (type.kind == Type::Kind::Struct)
    return type.size == parameter.size && (parameter.element.empty() || parameter.components > 1);
  const std::string element = name_of({type.kind, type.component_size()});
  return keeps_source_types(parameter) ? element == parameter.element
                                       : without_sign(element) == without_sign(parameter.element);
}

bool points_to_anything(const KernelParameter& parameter) {
  return parameter.size == 0 ||
         (keeps_source_types(parameter) ? parameter.type_name == "void*" : parameter.element == "char");
}

bool suits(const KernelParameter& parameter, const Argument& given) {
  if (parameter.kind != KernelParameter::Kind::Pointer) {
    return given.kind == Kind::Value && has_same_element(parameter, given.type) &&
           (given.type.kind == Type::Kind::Struct || given.type.components == parameter.components);
  }
  if (given.kind == Kind::Value || (given.kind == Kind::Local) != (parameter.space == isa::Space::Local))
    return false;
  if (given.kind == Kind::ConstView && !parameter.is_const && keeps_source_types(parameter)) return false;
  return given.kind == Kind::Null || points_to_anything(parameter) || has_same_element(parameter, given.type);
}

}  // namespace

std::string describe(const Argument& given) {
  const std::string type = given.type.kind == Type::Kind::Struct
                               ? fmt::format("struct of {} bytes", given.type.size)
                               : name_of(given.type);
  switch (given.kind) {
    case Kind::View: return fmt::format("array_view<{}>", type);
    case Kind::ConstView: return fmt::format("array_view<const {}>", type);
    case Kind::Local: return fmt::format("local_array<{}>", type);
    case Kind::Null: return "nullptr";
    case Kind::Value: break;
  }
  return fmt::format("a value of type {}", type);
}

__int128 integer_value(const Argument& given) {
  uint64_t bits = 0;
  std::memcpy(&bits, given.data, given.type.size);
  const unsigned spare = 64 - 8 * given.type.size;
  const int64_t extended = static_cast<int64_t>(bits << spare) >> spare;
  return given.type.kind == Type::Kind::Signed ? __int128{extended} : __int128{bits};
}

bool fits(__int128 value, std::string_view element, size_t size) {
  if (element == "bool") return value == 0 || value == 1;
  const __int128 count = __int128{1} << (8 * size);
  const __int128 least = element.starts_with('u') ? 0 : -count / 2;
  return value >= least && value < least + count;
}

Binding::Binding(const device::Kernel& kernel, const device::Description& device,
                 std::span<const Argument> given)
    : device_(device), arguments_(kernel) {
  const frontend::Kernel& signature = kernel.signature();
  if (const size_t count = signature.parameters.size(); given.size() != count) {
    throw InputError(fmt::format("kernel {} takes {} argument{}, but was given {}",
                                 device::declaration(signature), count, count == 1 ? "" : "s", given.size()));
  }
  for (size_t index = 0; index < given.size(); ++index) bind(index, given[index]);
}

void Binding::bind(size_t index, const Argument& given) {
  const KernelParameter& parameter = arguments_.parameter(index);
  if (!given.name.empty())
    throw InputError(fmt::format("argument '{}' has a name, but a kernel's go by position", given.name));
  if (given.kind == Kind::Value && is_integer(given.type) && is_integer(parameter))
    return bind_integer(index, given);
  if (!suits(parameter, given)) refuse(index, describe(given));
  switch (given.kind) {
    case Kind::Value: return arguments_.set_value(index, given.data, given.type.size);
    case Kind::View:
    case Kind::ConstView: return bind_view(index, given);
    case Kind::Null: return arguments_.set_buffer(index, nullptr);
    case Kind::Local:
      if (given.count > std::numeric_limits<size_t>::max() / given.type.size)
        refuse(index, fmt::format("{} elements", given.count));
      return arguments_.set_local(index, given.count * given.type.size);
  }
}

/// Any integer will do if its value fits, so that a literal or a size() needs no cast.
void Binding::bind_integer(size_t index, const Argument& given) {
  const KernelParameter& parameter = arguments_.parameter(index);
  const __int128 value = integer_value(given);
  const bool may_be_unsigned = !keeps_source_types(parameter);
  if (!fits(value, parameter.element, parameter.size) &&
      !(may_be_unsigned && fits(value, "unsigned", parameter.size)))
    refuse(index, fmt::format("{}, which does not fit", value));
  arguments_.set_value(index, &value, parameter.size);
}

void Binding::bind_view(size_t index, const Argument& given) {
  const size_t size = given.count * given.type.size;
  if (size > device_.max_allocation)
    refuse(index, fmt::format("{} bytes, and the device allows {}", size, device_.max_allocation));
  if (given.kind == Kind::View || arguments_.parameter(index).is_const || size == 0)
    return arguments_.set_address(index, given.data, size);
  // The program does not say whether it writes here, and the caller's memory may be read-only.
  copies_.push_back(device::Buffer::allocate(device_, size));
  std::memcpy(copies_.back()->data(), given.data, size);
  arguments_.set_buffer(index, copies_.back());
}

void Binding::refuse(size_t index, std::string_view given) const {
  const KernelParameter& parameter = arguments_.parameter(index);
  const std::string size = parameter.element.empty() ? fmt::format(" ({} bytes)", parameter.size) : "";
  throw InputError(fmt::format("{} is declared '{}'{}, but was given {}", arguments_.name_of(index),
                               device::declaration(parameter), size, given));
}

}  // namespace lockstep::detail
