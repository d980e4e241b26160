#include "emulator/device/dispatch/group_memory.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/engine/per_thread.hpp"
#include "isa/error.hpp"

namespace lockstep::device {
namespace {

namespace input = isa::input;

constexpr uint64_t kPage = 4096;
constexpr uint64_t kMostScratch = uint64_t{2} << 30;
constexpr uint64_t kMostKept = uint64_t{16} << 20;

/// Kept between launches, so that a small one allocates nothing and finds its memory in the cache.
struct Scratch {
  std::unique_ptr<void, decltype([](void* memory) { std::free(memory); })> memory;
  uint64_t size = 0;

  uint64_t reserve(uint64_t bytes) {
    if (bytes > size) {
      *this = {};
      memory.reset(std::calloc(bytes + kPage, 1));
      if (!memory) throw std::bad_alloc();
      size = bytes;
    }
    return isa::align_up(reinterpret_cast<uint64_t>(memory.get()), kPage);
  }
};

Scratch& scratch() { return engine::per_thread<Scratch>(); }

}  // namespace

GroupMemory::GroupMemory(const GridRun& run, const Variant& variant)
    : run_(run), variant_(variant), inputs_(run.inputs) {
  reserve_scratch();
  if (!variant.specialization.copies_accumulators) return;
  for (const isa::Accumulator& accumulator : run.prepared.accumulators) {
    const Allocation original = argument_bounds(accumulator.parameter);
    inputs_[input::argument(accumulator.parameter)] =
        accumulations_.emplace_back(accumulator, original).base();
  }
}

GroupMemory::~GroupMemory() {
  for (Accumulation& accumulation : accumulations_) accumulation.finish();
  if (scratch().size > kMostKept) scratch() = {};
}

/// Local memory comes first, then private memory, then the control words and what is saved at barriers.
void GroupMemory::reserve_scratch() {
  const isa::MemoryLayout& layout = variant_.layout;
  if (layout.private_bytes + layout.control_bytes > kMostScratch) {
    throw InputError(fmt::format(
        "kernel '{}' needs {} MiB of private memory for a work-group; the limit is {} MiB", run_.kernel.name,
        (layout.private_bytes + layout.control_bytes) >> 20, kMostScratch >> 20));
  }
  const uint64_t local_bytes = layout.local_bytes + run_.local_argument_bytes;
  const uint64_t private_start = isa::align_up(local_bytes, kPage);
  const uint64_t control_start = isa::align_up(private_start + layout.private_bytes, 64);
  const uint64_t start = scratch().reserve(control_start + layout.control_bytes);
  inputs_[input::LocalMemory] = start;
  inputs_[input::LocalBytes] = local_bytes;
  inputs_[input::PrivateMemory] = start + private_start;
  inputs_[input::PrivateBytes] = layout.private_bytes;
  inputs_[input::ControlMemory] = start + control_start;
  std::fill_n(&control(0), isa::control::Words, 0);
}

Allocation GroupMemory::argument_bounds(size_t index) const {
  const frontend::KernelParameter& parameter = run_.kernel.parameters[index];
  if (parameter.kind == frontend::KernelParameter::Kind::Scalar) return {};
  const uint64_t start =
      parameter.space == isa::Space::Local ? inputs_[input::LocalMemory] + variant_.layout.local_bytes : 0;
  return {start + inputs_[input::argument(index)], inputs_[input::argument(index) + 1]};
}

Allocation GroupMemory::private_copy(const isa::MemoryLayout::Private& variable, unsigned lane) const {
  const uint64_t frame =
      inputs_[input::PrivateMemory] + control(isa::control::Wave) * variant_.layout.frame_stride;
  return {frame + variable.offset + lane * variable.stride, variable.size};
}

Allocation GroupMemory::find(uint64_t address, unsigned lane) const {
  const auto reaches = [&](Allocation allocation) {
    return allocation.base != 0 && address - allocation.base <= allocation.size;
  };
  const auto holds = [&](Allocation allocation) { return address - allocation.base < allocation.size; };
  if (address == 0) return {};
  for (const isa::MemoryLayout::Private& variable : variant_.layout.privates) {
    if (variable.stride != 0 && reaches(private_copy(variable, lane))) return private_copy(variable, lane);
  }
  for (const isa::MemoryLayout::Local& local : variant_.layout.locals) {
    const Allocation variable{inputs_[input::LocalMemory] + local.offset,
                              run_.program.module.globals[local.global].size};
    if (reaches(variable)) return variable;
  }
  Allocation ended;
  for (size_t index = 0; index < run_.kernel.parameters.size(); ++index) {
    const Allocation argument = argument_bounds(index);
    if (argument == kSystemMemory) continue;  // Anything narrower comes first.
    if (holds(argument)) return argument;
    if (reaches(argument)) ended = argument;
  }
  for (const Allocation& global : run_.globals) {
    if (reaches(global)) return global;
  }
  // The rest of the worker's scratch is neither an allocation nor the system's.
  if (address >= inputs_[input::LocalMemory] && address < inputs_[input::ControlMemory]) return ended;
  if (holds(last_found_)) return last_found_;
  const auto found = run_.launch.find_allocation ? run_.launch.find_allocation(address) : std::nullopt;
  if (found && *found != kSystemMemory) last_found_ = *found;
  return found.value_or(ended);
}

Allocation GroupMemory::find_in_group(uint64_t address) const {
  if (space_of(address) != isa::Space::Private) return find(address, 0);
  return {inputs_[input::PrivateMemory], inputs_[input::PrivateBytes]};
}

isa::Space GroupMemory::space_of(uint64_t base) const {
  if (base - inputs_[input::LocalMemory] < inputs_[input::LocalBytes]) return isa::Space::Local;
  return base - inputs_[input::PrivateMemory] < inputs_[input::PrivateBytes] ? isa::Space::Private
                                                                             : isa::Space::Global;
}

engine::Place GroupMemory::locate(unsigned lane, uint64_t base, uint64_t size, uint64_t offset) const {
  engine::Place place{space_of(base), "an allocation", size, static_cast<int64_t>(offset)};
  for (size_t index = run_.kernel.parameters.size(); index-- > 0;) {
    if (argument_bounds(index).base != base) continue;
    const std::string& given = run_.kernel.parameters[index].name;
    place.name = given.empty() ? fmt::format("argument {}", index) : fmt::format("argument '{}'", given);
  }
  const std::vector<isa::Global>& globals = run_.program.module.globals;
  for (size_t index = 0; index < globals.size(); ++index) {
    if (run_.globals[index].base != base) continue;
    place.name = fmt::format("variable '{}'", globals[index].name);
    place.space = globals[index].space;
  }
  for (const isa::MemoryLayout::Local& local : variant_.layout.locals) {
    if (inputs_[input::LocalMemory] + local.offset != base) continue;
    // Clang puts the kernel's name and a dot before it.
    const std::string& name = globals[local.global].name;
    place.name = fmt::format("local variable '{}'", name.substr(name.find('.') + 1));
  }
  for (const isa::MemoryLayout::Private& variable : variant_.layout.privates) {
    if (private_copy(variable, lane).base != base) continue;
    place.name = "a private variable";
    place.size = variable.size;
    if (variable.stride != 0) continue;
    const auto in_cell = static_cast<int64_t>(offset % variable.cell);
    place.offset = (place.offset - in_cell - static_cast<int64_t>(lane * variable.cell)) /
                       variant_.specialization.width +
                   in_cell;
  }
  return place;
}

}  // namespace lockstep::device
