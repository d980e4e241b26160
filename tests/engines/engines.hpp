#pragma once

#include <functional>
#include <string>
#include <vector>

#include "emulator/engine/engine.hpp"

namespace lockstep::engine::testing {

struct Engine {
  std::string name;
  std::function<std::unique_ptr<Code>(const Program&)> prepare;

  /// These verify the module.
  std::unique_ptr<Code> compile(isa::Module module, unsigned width) const;
  std::unique_ptr<Code> compile(std::string_view text, unsigned width) const;
};

/// Every test in this suite runs on all of them.
std::vector<Engine> all_engines();

/// Keeps what it is told, and serves a host call with the sum of its operands.
struct Recorder final : Runtime {
  /// Gives each lane the sum of its operands, the site and the number of the first lane that is shown.
  /// Site 0 gives nothing.
  bool observe(const Observation& observation) noexcept override;

  struct Fault {
    unsigned lane;
    uint64_t offset;
    bool operator==(const Fault&) const = default;
  };

  void out_of_bounds(const isa::Instruction& site, unsigned lane, uint64_t base, uint64_t size,
                     uint64_t offset) noexcept override;
  uint64_t serve(const isa::Instruction& site, unsigned lane,
                 std::span<const uint64_t> operands) noexcept override;

  std::vector<Fault> faults;
  std::vector<unsigned> served_lanes;
  std::function<void()> while_serving = [] {};
};

template <class Container>
uint64_t address_of(const Container& container) {
  return reinterpret_cast<uint64_t>(container.data());
}

}  // namespace lockstep::engine::testing
