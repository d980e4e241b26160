#include "emulator/device/dispatch/group_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "emulator/device/dispatch/deadline.hpp"
#include "emulator/device/dispatch/shuffle.hpp"
#include "frontend/names.hpp"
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

thread_local Scratch scratch;

Size3 split(uint64_t linear, const Size3& size) {
  return {linear % size[0], linear / size[0] % size[1], linear / size[0] / size[1]};
}

}  // namespace

GroupRunner::GroupRunner(const GridRun& run, const Variant& variant, engine::Observer* debugger)
    : run_(run),
      variant_(variant),
      inputs_(run.inputs),
      fibers_([this] { variant_.code->run(relief_inputs_.data(), *this); }) {
  const isa::MemoryLayout& layout = variant.layout;
  if (layout.private_bytes + layout.control_bytes > kMostScratch) {
    throw InputError(fmt::format(
        "kernel '{}' needs {} MiB of private memory for a work-group; the limit is {} MiB", run.kernel.name,
        (layout.private_bytes + layout.control_bytes) >> 20, kMostScratch >> 20));
  }
  const uint64_t local_bytes = layout.local_bytes + run.local_argument_bytes;
  const uint64_t private_start = isa::align_up(local_bytes, kPage);
  const uint64_t control_start = isa::align_up(private_start + layout.private_bytes, 64);
  const uint64_t start = scratch.reserve(control_start + layout.control_bytes);
  inputs_[input::LocalMemory] = start;
  inputs_[input::LocalBytes] = local_bytes;
  inputs_[input::PrivateMemory] = start + private_start;
  inputs_[input::PrivateBytes] = layout.private_bytes;
  inputs_[input::ControlMemory] = start + control_start;
  std::fill_n(&control(0), isa::control::Words, 0);
  if (run.deadline != nullptr) {
    inputs_[input::StopFlag] = run.deadline->flag_address();
    run.deadline->start();
  }
  for (size_t index = 0; index < observers_.size(); ++index) {
    if (run.launch.observers[index] != nullptr)
      observers_[index] = run.launch.observers[index]->attach(*this);
  }
  if (debugger != nullptr) observers_[isa::Probe::Debugger] = debugger->attach(*this);
  if (!variant.specialization.copies_accumulators) return;
  for (const isa::Accumulator& accumulator : run.prepared.accumulators) {
    const Allocation original = argument_bounds(accumulator.parameter);
    inputs_[input::argument(accumulator.parameter)] =
        accumulations_.emplace_back(accumulator, original).base();
  }
}

GroupRunner::~GroupRunner() {
  for (Accumulation& accumulation : accumulations_) accumulation.finish();
  if (scratch.size > kMostKept) scratch = {};
}

void GroupRunner::run(uint64_t first_group, uint64_t end_group) {
  const std::optional<uint64_t> seed = run_.launch.seed;
  if (!seed && run_.deadline == nullptr && std::ranges::all_of(observers_, std::logical_not()))
    return run_code(first_group, end_group);
  for (uint64_t turn = first_group; turn < end_group; ++turn) {
    const uint64_t group = seed ? shuffled(turn, run_.grid.groups(), *seed) : turn;
    control(isa::control::Group) = group;
    shuffles_ = 0;
    for (const auto& observer : observers_) {
      if (observer) observer->begin_group();
    }
    run_code(group, group + 1);
    if (is_out_of_time())
      run_.deadline->stop_at(std::bit_cast<isa::StopPlace>(control(isa::control::StoppedAt)));
    for (const auto& observer : observers_) {
      if (observer) observer->end_group();
    }
  }
}

/// From then on loops end early, so what the kernel does is no longer its own doing.
bool GroupRunner::is_out_of_time() const { return run_.deadline != nullptr && run_.deadline->has_passed(); }

void GroupRunner::run_code(uint64_t first_group, uint64_t end_group) {
  inputs_[input::FirstGroup] = first_group;
  inputs_[input::EndGroup] = end_group;
  variant_.code->run(inputs_.data(), *this);
  if (failure_) std::rethrow_exception(failure_);
}

uint64_t& GroupRunner::control(uint32_t word) const {
  return reinterpret_cast<uint64_t*>(inputs_[input::ControlMemory])[word];
}

Size3 GroupRunner::group_id() const {
  Size3 id = split(control(isa::control::Group), run_.grid.count);
  for (size_t axis = 0; axis < 3; ++axis) id[axis] += run_.grid.origin[axis];
  return id;
}

Size3 GroupRunner::global_id(unsigned lane) const {
  const Size3 group = group_id();
  const isa::Specialization& shape = variant_.specialization;
  const uint64_t in_group = control(isa::control::Wave) * shape.width + lane;
  Size3 id = run_.launch.range.offset;
  for (unsigned axis = 0; axis < 3; ++axis) {
    id[axis] +=
        group[axis] * run_.tiling.local[axis] + in_group / shape.lane_step(axis) % shape.lanes_along(axis);
  }
  return id;
}

Allocation GroupRunner::argument_bounds(size_t index) const {
  const frontend::KernelParameter& parameter = run_.kernel.parameters[index];
  if (parameter.kind == frontend::KernelParameter::Kind::Scalar) return {};
  const uint64_t start =
      parameter.space == isa::Space::Local ? inputs_[input::LocalMemory] + variant_.layout.local_bytes : 0;
  return {start + inputs_[input::argument(index)], inputs_[input::argument(index) + 1]};
}

Allocation GroupRunner::private_copy(const isa::MemoryLayout::Private& variable, unsigned lane) const {
  const uint64_t frame =
      inputs_[input::PrivateMemory] + control(isa::control::Wave) * variant_.layout.frame_stride;
  return {frame + variable.offset + lane * variable.stride, variable.size};
}

Allocation GroupRunner::find(uint64_t address, unsigned lane) const {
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

Allocation GroupRunner::find_in_group(uint64_t address) const {
  if (space_of(address) != isa::Space::Private) return find(address, 0);
  return {inputs_[input::PrivateMemory], inputs_[input::PrivateBytes]};
}

isa::Space GroupRunner::space_of(uint64_t base) const {
  if (base - inputs_[input::LocalMemory] < inputs_[input::LocalBytes]) return isa::Space::Local;
  return base - inputs_[input::PrivateMemory] < inputs_[input::PrivateBytes] ? isa::Space::Private
                                                                             : isa::Space::Global;
}

void GroupRunner::announce(isa::Location location, unsigned subgroup, unsigned lane, const std::string& kind,
                           const std::string& what) const {
  if (const auto& debugger = observers_[isa::Probe::Debugger])
    debugger->takes({{.op = isa::Op::Observe, .location = location},
                     lane,
                     kind.c_str(),
                     false,
                     [&] { return what; },
                     {},
                     subgroup});
}

engine::Place GroupRunner::locate(unsigned lane, uint64_t base, uint64_t size, uint64_t offset) const {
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

std::string GroupRunner::describe_access(const isa::Instruction& site, unsigned lane, uint64_t base,
                                         uint64_t size, uint64_t offset) const {
  const char* action = site.op == isa::Op::Read ? "read" : site.op == isa::Op::Write ? "write" : "atomic";
  if (size == 0 && base == 0) {
    return offset < kPage
               ? fmt::format("out-of-bounds {} through a null pointer", action)
               : fmt::format("out-of-bounds {} at address {:#x}, through a pointer to no live allocation",
                             action, offset);
  }
  const engine::Place place = locate(lane, base, size, offset);
  if (size == 0)
    return fmt::format("out-of-bounds {} through {}, whose memory has been released or was never allocated",
                       action, place.name);
  return fmt::format("out-of-bounds {} at byte {} of {} ({} bytes)", action, place.offset, place.name,
                     place.size);
}

bool GroupRunner::is_first_at(const isa::Instruction& site, unsigned lane) {
  const Size3 id = global_id(lane);
  const Size3 position = {id[2], id[1], id[0]};
  const auto [first, is_new] = first_faults_.try_emplace(&site, position);
  if (!is_new && first->second <= position) return false;
  first->second = position;
  return true;
}

void GroupRunner::report(const engine::Fault& fault) {
  if (is_out_of_time()) return;
  const auto takes_it = [&](const auto& observer) { return observer && observer->takes(fault); };
  if (std::ranges::any_of(observers_, takes_it) || !is_first_at(fault.site, fault.lane)) return;
  const Size3 id = global_id(fault.lane);
  const isa::Location location = {fault.site.location.line, fault.site.location.column,
                                  fault.site.location.file};
  const auto shown = std::span(id).first(run_.launch.range.dimensions);
  run_.findings.report(location, fault.site.op, id,
                       {fault.kind, location.line != 0 ? run_.program.module.files[location.file] : "",
                        location.line, location.column,
                        fmt::format("{}, by work-item ({}) of kernel '{}'", fault.describe(),
                                    fmt::join(shown, ", "), frontend::brief_name(run_.kernel.name)),
                        fault.fails_launch});
}

void GroupRunner::out_of_bounds(const isa::Instruction& site, unsigned lane, uint64_t base, uint64_t size,
                                uint64_t offset) noexcept {
  try {
    const auto describe = [&] { return describe_access(site, lane, base, size, offset); };
    const auto place = [&] { return locate(lane, base, size, offset); };
    report({site, lane, "bounds", site.op != isa::Op::Read, std::ref(describe), std::ref(place)});
  } catch (...) {
    failure_ = std::current_exception();
  }
}

uint64_t GroupRunner::serve(const isa::Instruction& site, unsigned lane,
                            std::span<const uint64_t> operands) noexcept {
  try {
    return provide(site, lane, operands);
  } catch (...) {
    failure_ = std::current_exception();
    return 0;
  }
}

bool GroupRunner::observe(const engine::Observation& observation) noexcept {
  try {
    const auto& observer = observers_[observation.instruction.as<isa::Probe>().observer];
    return observer && !is_out_of_time() && observer->observe(observation, subgroup());
  } catch (...) {
    failure_ = std::current_exception();
    return false;
  }
}

uint64_t GroupRunner::provide(const isa::Instruction& site, unsigned lane,
                              std::span<const uint64_t> operands) {
  switch (site.as<isa::Service>()) {
    case isa::Service::Print: return print(lane, operands);
    case isa::Service::AllocationBase: return find(operands[0], lane).base;
    case isa::Service::AllocationSize: {
      // Allocations may overlap, so the one found now need not be the one that gave the base.
      const Allocation found = find(operands[0], lane);
      return found.base == 0 ? 0 : found.base + found.size - operands[0];
    }
    case isa::Service::Unreachable:
      if (operands.empty()) {
        report({site, lane, "bounds", true, [] { return "unreachable code was reached"; }});
      } else {
        report({site, lane, "assert", true, [&] { return format_assertion(operands, string_reader(lane)); }});
      }
      break;
    case isa::Service::BarrierMismatch:
      report({site, lane, "barrier", true, [] {
                return "this barrier can never complete, as others in the work-group wait at a different "
                       "one; reached";
              }});
      break;
    case isa::Service::WaveOrder: return wave_in_turn(operands[0]);
    case isa::Service::Yield: yield(); break;
    case isa::Service::Join:
      while (fibers_.take_turns()) continue;
      break;
  }
  return 0;
}

uint64_t GroupRunner::wave_in_turn(uint64_t turn) {
  if (turn == 0) ++shuffles_;
  const uint64_t seed = mix(mix(*run_.launch.seed, control(isa::control::Group)), shuffles_);
  return shuffled(turn, variant_.specialization.waves(), seed);
}

StringReader GroupRunner::string_reader(unsigned lane) const {
  return [this, lane](uint64_t address) -> std::optional<std::string> {
    const Allocation found = find(address, lane);
    if (found.base == 0) return std::nullopt;
    const auto* start = reinterpret_cast<const char*>(address);
    return std::string(start, strnlen(start, found.base + found.size - address));
  };
}

uint64_t GroupRunner::print(unsigned lane, std::span<const uint64_t> operands) {
  if (is_out_of_time()) return -1;
  const auto text = format_print(operands, string_reader(lane));
  // Someone who steps over a printf expects to see it at once.
  if (text && observers_[isa::Probe::Debugger]) {
    std::fwrite(text->data(), 1, text->size(), stdout);
    return std::fflush(stdout);
  }
  return text && run_.findings.print(group_id(), *text) ? 0 : -1;
}

void GroupRunner::yield() {
  const uint64_t wave = control(isa::control::Wave);
  if (control(isa::control::NextWave) < variant_.specialization.waves()) {
    relief_inputs_.resize(inputs_.size());
    std::ranges::copy(inputs_, relief_inputs_.begin());
    relief_inputs_[input::IsRelief] = 1;
    fibers_.start();
  } else if (!fibers_.take_turns()) {
    std::this_thread::yield();  // It waits for another work-group.
  }
  control(isa::control::Wave) = wave;
}

}  // namespace lockstep::device
