#include "tests/engines/engines.hpp"

#include <numeric>

#include "emulator/device/dispatch/jit_module.hpp"
#include "emulator/engine/checked_access.hpp"
#include "emulator/interpreter/interpreter.hpp"
#include "isa/text.hpp"
#include "isa/verify.hpp"

namespace lockstep::engine::testing {

std::vector<Engine> all_engines() {
  std::vector<Engine> engines;
  for (const std::string_view set : interpreter::instruction_sets()) {
    engines.push_back({"interpreter on " + std::string(set),
                       [set](const Program& program) { return interpreter::prepare(program, set); }});
  }
  std::vector<std::string> cpus = {""};
#ifdef __x86_64__
  cpus.emplace_back("x86-64");
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) cpus.emplace_back("x86-64-v3");
#endif
  for (const std::string& cpu : cpus) {
    engines.push_back({"JIT for " + (cpu.empty() ? "the host" : cpu), [cpu](const Program& program) {
                         return jit::load(device::jit_compiler().compile(program, cpu), program);
                       }});
  }
  return engines;
}

std::unique_ptr<Code> Engine::compile(isa::Module module, unsigned width) const {
  isa::verify(module, isa::Form::Lowered);
  return prepare({std::make_shared<const isa::Module>(std::move(module)), width});
}

std::unique_ptr<Code> Engine::compile(std::string_view text, unsigned width) const {
  return compile(isa::parse(text), width);
}

void Recorder::out_of_bounds(const isa::Instruction& /*site*/, unsigned lane, uint64_t /*base*/,
                             uint64_t /*size*/, uint64_t offset) noexcept {
  faults.push_back({lane, offset});
}

bool Recorder::observe(const Observation& observation) noexcept {
  const uint32_t site = observation.instruction.as<isa::Probe>().site;
  for_each_lane(observation.lanes, [&](unsigned lane) {
    observation.results[lane] = site + first_lane(observation.lanes);
    for (const LaneValues operand : observation.operands) observation.results[lane] += operand[lane];
  });
  return site != 0;
}

uint64_t Recorder::serve(const isa::Instruction& /*site*/, unsigned lane,
                         std::span<const uint64_t> operands) noexcept {
  served_lanes.push_back(lane);
  while_serving();
  return std::accumulate(operands.begin(), operands.end(), uint64_t{0});
}

}  // namespace lockstep::engine::testing
