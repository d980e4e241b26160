#include "emulator/device/dispatch/group_runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "emulator/device/dispatch/deadline.hpp"
#include "emulator/device/dispatch/shuffle.hpp"
#include "frontend/names.hpp"

namespace lockstep::device {
namespace {

namespace input = isa::input;

}  // namespace

GroupRunner::GroupRunner(const GridRun& run, const Variant& variant, engine::Observer* debugger)
    : run_(run), variant_(variant), memory_(run, variant), fibers_([this] { relieve(); }) {
  if (run.deadline != nullptr) {
    memory_.inputs()[input::StopFlag] = run.deadline->flag_address();
    run.deadline->start();
  }
  for (size_t index = 0; index < observers_.size(); ++index) {
    if (run.launch.observers[index] != nullptr)
      observers_[index] = run.launch.observers[index]->attach(*this);
  }
  if (debugger != nullptr) observers_[isa::Probe::Debugger] = debugger->attach(*this);
}

void GroupRunner::run(uint64_t first_group, uint64_t end_group) {
  const std::optional<uint64_t> seed = run_.launch.seed;
  if (!seed && run_.deadline == nullptr && std::ranges::all_of(observers_, std::logical_not()))
    return run_code(first_group, end_group);
  for (uint64_t turn = first_group; turn < end_group; ++turn) {
    const uint64_t group = seed ? shuffled(turn, run_.grid.groups(), *seed) : turn;
    memory_.control(isa::control::Group) = group;
    shuffles_ = 0;
    for (const auto& observer : observers_) {
      if (observer) observer->begin_group();
    }
    run_code(group, group + 1);
    if (is_out_of_time())
      run_.deadline->stop_at(std::bit_cast<isa::StopPlace>(memory_.control(isa::control::StoppedAt)));
    for (const auto& observer : observers_) {
      if (observer) observer->end_group();
    }
  }
}

/// From then on loops end early, so what the kernel does is no longer its own doing.
bool GroupRunner::is_out_of_time() const { return run_.deadline != nullptr && run_.deadline->has_passed(); }

void GroupRunner::run_code(uint64_t first_group, uint64_t end_group) {
  memory_.inputs()[input::FirstGroup] = first_group;
  memory_.inputs()[input::EndGroup] = end_group;
  variant_.code->run(memory_.inputs().data(), *this);
  if (failure_) std::rethrow_exception(failure_);
}

Size3 GroupRunner::group_id() const {
  Size3 id = engine::split_index(memory_.control(isa::control::Group), run_.grid.count);
  for (size_t axis = 0; axis < 3; ++axis) id[axis] += run_.grid.origin[axis];
  return id;
}

Size3 GroupRunner::global_id(unsigned lane) const {
  const Size3 group = group_id();
  const isa::Specialization& shape = variant_.specialization;
  const uint64_t in_group = memory_.control(isa::control::Wave) * shape.width + lane;
  Size3 id = run_.launch.range.offset;
  for (unsigned axis = 0; axis < 3; ++axis) {
    id[axis] +=
        group[axis] * run_.tiling.local[axis] + in_group / shape.lane_step(axis) % shape.lanes_along(axis);
  }
  return id;
}

void GroupRunner::announce(isa::Location location, unsigned subgroup, unsigned lane, const std::string& kind,
                           const std::string& what) const {
  if (const auto& debugger = observers_[isa::Probe::Debugger])
    debugger->takes({.site = {.op = isa::Op::Observe, .location = location},
                     .lane = lane,
                     .kind = kind.c_str(),
                     .describe = [&] { return what; },
                     .subgroup = subgroup});
}

std::string GroupRunner::describe_access(const isa::Instruction& site, unsigned lane, uint64_t base,
                                         uint64_t size, uint64_t offset) const {
  const char* action = site.op == isa::Op::Read ? "read" : site.op == isa::Op::Write ? "write" : "atomic";
  if (size == 0 && base == 0) {
    return offset < kSystemMemory.base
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
  const Size3 position = z_first(global_id(lane));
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
  // Without the chain of calls, so that the inlined copies of one place count as one.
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
    case isa::Service::AllocationBase: return memory_.find(operands[0], lane).base;
    case isa::Service::AllocationSize: {
      // Allocations may overlap, so the one found now need not be the one that gave the base.
      const Allocation found = memory_.find(operands[0], lane);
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
  const uint64_t seed = mix(mix(*run_.launch.seed, memory_.control(isa::control::Group)), shuffles_);
  return shuffled(turn, variant_.specialization.waves(), seed);
}

StringReader GroupRunner::string_reader(unsigned lane) const {
  return [this, lane](uint64_t address) -> std::optional<std::string> {
    const Allocation found = memory_.find(address, lane);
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

void GroupRunner::relieve() noexcept {
  try {
    variant_.code->run(relief_inputs_.data(), *this);
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void GroupRunner::yield() {
  const uint64_t wave = memory_.control(isa::control::Wave);
  if (memory_.control(isa::control::NextWave) < variant_.specialization.waves()) {
    // Fibers that are under way point into these, so they must not move.
    relief_inputs_.resize(memory_.inputs().size());
    std::ranges::copy(memory_.inputs(), relief_inputs_.begin());
    relief_inputs_[input::IsRelief] = 1;
    fibers_.start();
  } else if (!fibers_.take_turns()) {
    std::this_thread::yield();  // It waits for another work-group.
  }
  memory_.control(isa::control::Wave) = wave;
}

}  // namespace lockstep::device
