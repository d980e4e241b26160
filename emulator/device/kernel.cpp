#include "emulator/device/kernel.hpp"

#include <algorithm>
#include <limits>

#include "emulator/device/error.hpp"
#include "emulator/device/system_memory.hpp"

namespace lockstep::device {
namespace {

using Kind = frontend::KernelParameter::Kind;

bool points_to(const frontend::KernelParameter& parameter, isa::Space space) {
  return parameter.kind == Kind::Pointer && parameter.space == space;
}

const char* describe(frontend::ImageType type) {
  constexpr std::array kNames = {"a 1D image", "a 1D image buffer", "a 1D image array",
                                 "a 2D image", "a 2D image array",  "a 3D image"};
  return kNames[static_cast<size_t>(type)];
}

/// Such as "a value" or "local memory".
const char* what_it_takes(const frontend::KernelParameter& parameter) {
  if (parameter.is_sampler) return "a sampler";
  if (parameter.image) return describe(*parameter.image);
  if (parameter.kind != Kind::Pointer) return "a value";
  if (parameter.is_pipe) return "a pipe";
  return parameter.space == isa::Space::Local ? "local memory" : "a buffer";
}

uint64_t add_saturating(uint64_t a, uint64_t b) {
  return a + std::min(b, std::numeric_limits<uint64_t>::max() - a);
}

}  // namespace

Kernel::Kernel(std::shared_ptr<Program> program, std::string_view name)
    : program_(std::move(program)), index_(program_->find_kernel(name)) {}

unsigned Kernel::subgroup_size(const Description& device) const {
  return signature().required_subgroup_size.value_or(device.subgroup_size);
}

uint64_t Kernel::max_group_size(const Description& device) const {
  const auto& required = signature().required_local_size;
  return required ? std::min(device.max_required_group_size, volume(*required)) : device.max_group_size;
}

uint64_t Kernel::local_memory_size(const Arguments& arguments) const {
  return add_saturating(program_->executable().local_memory_size(index_), arguments.local_memory_size());
}

Arguments::Arguments(Kernel kernel)
    : kernel_(std::move(kernel)), slots_(kernel_.signature().parameters.size()) {}

const frontend::KernelParameter& Arguments::parameter(size_t index) const {
  const frontend::Kernel& signature = kernel_.signature();
  if (index >= slots_.size()) {
    refuse(Problem::ArgumentIndex, "kernel {} has {} parameters, so there is no argument {}", signature.name,
           slots_.size(), index);
  }
  return signature.parameters[index];
}

std::string Arguments::name_of(size_t index) const {
  const std::string& name = parameter(index).name;
  return fmt::format("argument {}{} of kernel {}", index, name.empty() ? "" : " (" + name + ")",
                     kernel_.signature().name);
}

void Arguments::require(size_t index, bool suits, const char* given) const {
  if (suits) return;
  refuse(Problem::ArgumentValue, "{} takes {}, not {}", name_of(index), what_it_takes(parameter(index)),
         given);
}

void Arguments::set_value(size_t index, const void* bytes, size_t size) {
  const frontend::KernelParameter& wanted = parameter(index);
  require(index, wanted.kind != Kind::Pointer && !wanted.is_sampler, "a value");
  require(index, bytes != nullptr, "a null pointer to one");
  if (size != wanted.size) {
    refuse(Problem::ArgumentSize, "{} has {} bytes, not {}", name_of(index), wanted.size, size);
  }
  const auto* first = static_cast<const uint8_t*>(bytes);
  slots_[index] = {std::vector(first, first + size)};
}

void Arguments::set_pointer(size_t index, const PointerArgument& pointer) {
  const frontend::KernelParameter& wanted = parameter(index);
  require(
      index,
      wanted.kind == Kind::Pointer && wanted.space != isa::Space::Local && !wanted.is_pipe && !wanted.image,
      "a buffer");
  slots_[index] = {pointer};
}

void Arguments::set_buffer(size_t index, const std::shared_ptr<Buffer>& buffer, uint64_t offset) {
  if (!buffer) return set_pointer(index, {});
  set_pointer(index, {.bounds = buffer->bounds(), .offset = offset, .permission = buffer->permission});
  slots_[index].buffer = buffer;
}

void Arguments::set_address(size_t index, const void* address, uint64_t size) {
  set_pointer(index, {{reinterpret_cast<uintptr_t>(address), size}, 0});
}

void Arguments::set_host_pointer(size_t index, const void* pointer) {
  const Allocation bounds = bounds_of_host_pointer(pointer);
  set_pointer(index, {bounds, reinterpret_cast<uintptr_t>(pointer) - bounds.base});
}

void Arguments::set_pipe(size_t index, const Pipe& pipe) {
  require(index, parameter(index).is_pipe, "a pipe");
  slots_[index] = {PointerArgument{pipe.storage->bounds(), 0}, pipe.storage};
}

void Arguments::set_image(size_t index, const Image& image) {
  require(index, parameter(index).image == image.type, describe(image.type));
  slots_[index] = {PointerArgument{image.storage->bounds(), 0, image.facts()}, image.storage};
}

void Arguments::set_sampler(size_t index, uint32_t bits) {
  require(index, parameter(index).is_sampler, "a sampler");
  const auto* first = reinterpret_cast<const uint8_t*>(&bits);
  slots_[index] = {std::vector(first, first + sizeof bits)};
}

void Arguments::set_local(size_t index, uint64_t size) {
  require(index, points_to(parameter(index), isa::Space::Local), "local memory");
  if (size == 0) refuse(Problem::ArgumentSize, "{} needs at least one byte of local memory", name_of(index));
  slots_[index] = {LocalArgument{size}};
}

uint64_t Arguments::local_memory_size() const {
  uint64_t total = 0;
  for (const Slot& slot : slots_) {
    const auto* block = slot.value ? std::get_if<LocalArgument>(&*slot.value) : nullptr;
    if (block) total = add_saturating(total, block->size);
  }
  return total;
}

std::vector<Argument> Arguments::capture(const Description& device,
                                         std::vector<std::shared_ptr<Buffer>>& buffers) const {
  std::vector<Argument> values;
  values.reserve(slots_.size());
  buffers.reserve(buffers.size() + slots_.size());
  uint64_t total_size = 0;
  for (size_t index = 0; index < slots_.size(); ++index) {
    const Slot& slot = slots_[index];
    const frontend::KernelParameter& wanted = parameter(index);
    if (wanted.image && !device.images)
      refuse(Problem::MissingFeature, "{} is an image, and the device has none", name_of(index));
    if (!slot.value) refuse(Problem::ArgumentMissing, "{} has not been set", name_of(index));
    const bool is_released = slot.buffer && !buffers.emplace_back(slot.buffer->lock());
    if (is_released && (!(device.check & Check::Bounds) || wanted.image || wanted.is_pipe))
      refuse(Problem::ArgumentMissing, "the memory of {} has been released", name_of(index));
    if (points_to(wanted, isa::Space::Constant)) {
      if (const Allocation bounds = std::get<PointerArgument>(*slot.value).bounds;
          bounds != kSystemMemory && bounds.size > device.max_constant_buffer) {
        refuse(Problem::Resources, "{} is a constant buffer of {} bytes, and the device allows {}",
               name_of(index), bounds.size, device.max_constant_buffer);
      }
    }
    values.push_back(*slot.value);
    if (is_released) std::get<PointerArgument>(values.back()).bounds.size = 0;
    total_size += wanted.kind == Kind::Pointer ? sizeof(uint64_t) : wanted.size;
  }
  if (total_size > device.max_parameters_size && !kernel_.signature().shader) {
    refuse(Problem::Resources, "the arguments of kernel {} take {} bytes, and the device allows {}",
           kernel_.signature().name, total_size, device.max_parameters_size);
  }
  return values;
}

}  // namespace lockstep::device
