#include "emulator/device/dispatch/inputs.hpp"

#include <algorithm>
#include <cstring>

namespace lockstep::device {
namespace {

namespace input = isa::input;
using Kind = frontend::KernelParameter::Kind;

/// Of the kernel's ISA function.
size_t parameter_count(const frontend::Kernel& kernel) {
  return kernel.parameters.size() + ImageFactCount * kernel.image_count();
}

}  // namespace

PackedArguments pack_arguments(const frontend::Kernel& kernel, const Launch& launch,
                               const std::vector<Allocation>& globals) {
  const size_t count = parameter_count(kernel);
  PackedArguments packed{Inputs(input::global(globals.size(), count))};
  size_t next_fact = kernel.parameters.size();
  for (size_t index = 0; index < kernel.parameters.size(); ++index) {
    uint64_t* words = &packed.inputs[input::argument(index)];
    const Argument& argument = launch.arguments[index];
    if (const auto* pointer = std::get_if<PointerArgument>(&argument)) {
      const auto [base, size] = pointer->bounds;
      std::ranges::copy(std::array{base, size, pointer->offset}, words);
      if (pointer->image) {
        for (const uint64_t fact : *pointer->image) packed.inputs[input::argument(next_fact++)] = fact;
      }
      for (const Argument& earlier : std::span(launch.arguments).first(index)) {
        const auto* other = std::get_if<PointerArgument>(&earlier);
        packed.overlap |= other != nullptr && base < other->bounds.base + other->bounds.size &&
                          other->bounds.base < base + size;
      }
    } else if (const auto* local = std::get_if<LocalArgument>(&argument)) {
      std::ranges::copy(std::array{packed.local_bytes, local->size}, words);
      packed.local_bytes = isa::align_up(packed.local_bytes + local->size + 1, isa::kLocalAlignment);
    } else if (const auto& bytes = std::get<std::vector<uint8_t>>(argument);
               kernel.parameters[index].kind == Kind::Scalar) {
      std::memcpy(words, bytes.data(), std::min(bytes.size(), sizeof *words));
    } else {
      std::ranges::copy(std::array{reinterpret_cast<uint64_t>(bytes.data()), uint64_t{bytes.size()}}, words);
    }
  }
  for (size_t index = 0; index < globals.size(); ++index)
    packed.inputs[input::global(index, count)] = globals[index].base;
  return packed;
}

void pack_geometry(Inputs& inputs, const Range& range, const Tiling& tiling, const Grid& grid) {
  const auto put = [&](uint32_t first, const Size3& size) { std::ranges::copy(size, &inputs[first]); };
  put(input::GridSize, grid.count);
  put(input::GridOrigin, grid.origin);
  put(input::GlobalSize, range.global);
  put(input::GlobalOffset, range.offset);
  put(input::GroupCount, tiling.count);
  put(input::EnqueuedLocalSize, tiling.local);
  inputs[input::WorkDimensions] = range.dimensions;
}

std::vector<InputRole> roles_of(const frontend::Kernel& kernel, const isa::Function& function) {
  std::vector<InputRole> roles(input::argument(function.parameters.size()), InputRole::Address);
  std::fill(&roles[input::GridSize], &roles[input::WorkDimensions] + 1, InputRole::Size);
  for (size_t index = 0; index < function.parameters.size(); ++index) {
    InputRole* words = &roles[input::argument(index)];
    if (function.parameters[index] != isa::Type::Ptr) {
      if (isa::is_integer(function.parameters[index])) words[0] = InputRole::Integer;
      continue;
    }
    if (kernel.parameters[index].space == isa::Space::Local) words[0] = InputRole::Size;
    words[1] = InputRole::Size;
    words[2] = InputRole::Integer;
  }
  return roles;
}

Known all_known(const std::vector<InputRole>& roles, const Inputs& inputs) {
  Known known(roles.size());
  for (size_t index = 0; index < roles.size(); ++index) {
    if (roles[index] != InputRole::Address) known[index] = inputs[index];
  }
  return known;
}

}  // namespace lockstep::device
