#include "emulator/device/shader/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "emulator/device/error.hpp"
#include "emulator/device/shader/texels.hpp"

namespace lockstep::device {

using frontend::Field;
using frontend::Resource;

ShaderArguments::ShaderArguments(const Kernel& kernel, const Description& device)
    : shader_(*kernel.signature().shader),
      device_(device),
      arguments_(kernel),
      memories_(shader_.resources.size()),
      members_(shader_.resources.size()) {}

void ShaderArguments::set_block(size_t resource, Bytes memory) { memories_[resource] = memory; }

void ShaderArguments::set_field(const Target& target, const Field& layout, Bytes numbers) {
  const uint64_t item = item_size(layout);
  const bool is_open = layout.is_runtime_array();
  if (is_open ? item == 0 || numbers.size() % item != 0 : numbers.size() != numbers_size(layout)) {
    refuse(Problem::ArgumentSize, "{} is a {}, which takes {}{} bytes, not {}", describe(shader_, target),
           layout.type_name, is_open ? "a multiple of " : "", is_open ? item : numbers_size(layout),
           numbers.size());
  }
  members_[target.index][*target.field] = {with_length(layout, is_open ? numbers.size() / item : 0), numbers};
}

void ShaderArguments::set_address(const Target& target, Bytes memory) {
  const Field& field = shader_.resources[target.index].block.fields[*target.field];
  if (field.pointee && memory.size() < field.pointee->size) {
    refuse(Problem::ArgumentSize, "the buffer for {} needs at least {} bytes, and has {}",
           describe(shader_, target), field.pointee->size, memory.size());
  }
  if (!memory.empty()) buffers_.push_back(Buffer::borrow(device_, memory.data(), memory.size()));
  const std::byte* const address = memory.data();
  const Bytes number = allocate(sizeof address);
  std::memcpy(number.data(), static_cast<const void*>(&address), sizeof address);
  set_field(target, field, number);
}

void ShaderArguments::set_image(size_t resource, Bytes texels, std::string_view element,
                                std::vector<uint64_t> shape) {
  try {
    Image image = lay_out_image(shader_.resources[resource], element, std::move(shape));
    image.storage = Buffer::borrow(device_, texels.data(), texels.size());
    images_.emplace(resource, std::move(image));
  } catch (const Error& error) {
    refuse(error.problem, "{}: {}", describe(shader_, {.index = resource}), error.what());
  }
  memories_[resource] = texels;
}

Bytes ShaderArguments::allocate(uint64_t size) {
  if (size == 0) return {};
  return {buffers_.emplace_back(Buffer::allocate(device_, size))->data(), size};
}

void ShaderArguments::assemble(size_t resource) {
  const frontend::Block& block = shader_.resources[resource].block;
  const std::map<size_t, Member>& members = members_[resource];
  if (memories_[resource]) {
    refuse(Problem::ArgumentValue, "{} is given both whole and by its members",
           describe(shader_, {.index = resource}));
  }
  if (const Member& only = members.begin()->second;
      block.fields.size() == 1 && only.layout.offset == 0 && is_dense(only.layout)) {
    memories_[resource] = only.numbers;
    return;
  }
  uint64_t size = block.size;
  for (const auto& [index, member] : members) {
    const Field& field = member.layout;
    size = std::max(size, field.offset + (field.is_array ? field.axes[0].count : 1) * item_stride(field));
  }
  memories_[resource] = allocate(size);
  for (const auto& [index, member] : members) scatter(member.layout, member.numbers, *memories_[resource]);
}

/// From the variable that was given an argument to the others in its slot.
void ShaderArguments::share_slot(size_t resource) {
  const Resource& given = shader_.resources[resource];
  for (size_t index = 0; index < shader_.resources.size(); ++index) {
    const Resource& other = shader_.resources[index];
    if (memories_[index] || other.slot != given.slot || other.kind != given.kind ||
        other.image != given.image)
      continue;
    memories_[index] = memories_[resource];
    if (other.image) images_.emplace(index, images_.at(resource));
  }
}

const Arguments& ShaderArguments::finish() {
  const size_t count = shader_.resources.size();
  std::vector<Target> missing;
  for (size_t index = 0; index < count; ++index) {
    if (members_[index].empty()) continue;
    const Resource& resource = shader_.resources[index];
    for (size_t member = 0; member < resource.block.fields.size(); ++member) {
      if (resource.is_used && resource.block.fields[member].is_used && !members_[index].contains(member))
        missing.push_back({.index = index, .field = member});
    }
    assemble(index);
  }
  for (size_t index = 0; index < count; ++index) {
    if (memories_[index]) share_slot(index);
  }
  for (size_t index = 0; index < count; ++index) {
    if (!memories_[index] && shader_.resources[index].is_used) missing.push_back({.index = index});
  }
  if (!missing.empty()) refuse_missing(missing);
  for (size_t index = 0; index < count; ++index) bind(index);
  return arguments_;
}

void ShaderArguments::bind(size_t resource) {
  const Resource& wanted = shader_.resources[resource];
  if (!wanted.is_used) return bind_nothing(resource);
  if (wanted.image) return arguments_.set_image(resource, images_.at(resource));
  const Bytes memory = *memories_[resource];
  if (memory.size() < wanted.block.size) {
    refuse(Problem::ArgumentSize, "{} needs at least {} bytes, and was given {}",
           describe(shader_, {.index = resource}), wanted.block.size, memory.size());
  }
  if (wanted.is_by_value()) return arguments_.set_value(resource, memory.data(), wanted.block.size);
  // As a live allocation, it can be reached through its address too.
  if (!memory.empty()) buffers_.push_back(Buffer::borrow(device_, memory.data(), memory.size()));
  arguments_.set_address(resource, memory.data(), memory.size());
}

/// A launch wants a value for each parameter, even one that the shader never looks at.
void ShaderArguments::bind_nothing(size_t resource) {
  const Resource& wanted = shader_.resources[resource];
  if (!wanted.image && !wanted.is_by_value()) return arguments_.set_address(resource, nullptr);
  const Bytes zeros = allocate(wanted.block.size + 1);
  if (wanted.is_by_value()) return arguments_.set_value(resource, zeros.data(), wanted.block.size);
  arguments_.set_image(resource, {.type = *wanted.image, .storage = buffers_.back()});
}

void ShaderArguments::refuse_missing(const std::vector<Target>& missing) const {
  std::vector<std::string> names;
  for (const Target& target : missing) {
    const std::string declared =
        target.field ? "" : ", declared '" + declaration(shader_.resources[target.index]) + "'";
    names.push_back(describe(shader_, target) + declared);
  }
  refuse(Problem::ArgumentMissing, "shader {} is missing an argument for {}", shader_.name,
         fmt::join(names, "; and for "));
}

void ShaderArguments::copy_back() const {
  for (size_t index = 0; index < members_.size(); ++index) {
    if (shader_.resources[index].is_read_only) continue;
    for (const auto& [position, member] : members_[index]) {
      if (member.numbers.data() != memory(index).data())
        std::ranges::copy(gather(member.layout, memory(index)), member.numbers.begin());
    }
  }
}

void add_local_size(frontend::Specializations& values, const frontend::Shader& shader, const Size3& local) {
  for (const frontend::SpecializationConstant& constant : shader.constants) {
    if (!constant.axis) continue;
    const auto* bytes = reinterpret_cast<const uint8_t*>(&local[*constant.axis]);
    values.try_emplace(constant.id, bytes, bytes + constant.size);
  }
}

Kernel specialize(const Kernel& kernel, const Description& device, Binary binary,
                  const frontend::Specializations& values) {
  if (values.empty()) return kernel;
  for (frontend::SpirvWords& module : binary.modules)
    module = frontend::specialize(std::move(module), values);
  return {std::make_shared<Program>(device, binary), kernel.signature().name};
}

Range range_of_groups(const frontend::Kernel& kernel, Range groups) {
  if (!groups.local) groups.local = kernel.required_local_size;
  if (!groups.local) {
    refuse(Problem::GroupSize,
           "kernel {} does not fix the size of its work-groups, so counting them needs a local size",
           kernel.name);
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (__builtin_mul_overflow(groups.global[axis], (*groups.local)[axis], &groups.global[axis]))
      refuse(Problem::GlobalSize, "the work-groups have more than 2^64 work-items");
    if (groups.global[axis] > 1) groups.dimensions = std::max(groups.dimensions, axis + 1);
  }
  return groups;
}

}  // namespace lockstep::device
