#pragma once

#include "emulator/check/sites.hpp"
#include "isa/passes/edit.hpp"

namespace lockstep::check {

/// A rewriter that can also emit calls to the checker.
class Prober : public isa::Rewriter {
 public:
  Prober(isa::Function& function, Sites& sites) : Rewriter(function), sites(sites) {}

  /// Numbers a site at the instruction being visited.
  uint32_t add_site(Site site) {
    site.location = location;
    return sites.add(site);
  }

  isa::Value probe_if(isa::Value condition, uint32_t site, std::vector<isa::Value> operands,
                      isa::Type result = isa::Type::Void) {
    operands.insert(operands.begin(), condition);
    return emit(isa::Op::Observe, result, std::move(operands), encode(isa::Probe{isa::Probe::Checker, site}));
  }

  isa::Value probe(const Site& site, std::vector<isa::Value> operands = {},
                   isa::Type result = isa::Type::Void) {
    return probe_if(constant(isa::Type::Bool, 1), add_site(site), std::move(operands), result);
  }

  /// Keeps the instruction being visited here, so that more can follow it. The rule must then give kNone.
  void keep(isa::Value value) { function.blocks[block].push_back(value); }

  Sites& sites;
};

/// The site of one of the checker's own probes, or null.
inline const Site* site_at(const Sites& sites, const isa::Instruction& instruction) {
  if (instruction.op != isa::Op::Observe || instruction.as<isa::Probe>().observer != isa::Probe::Checker)
    return nullptr;
  return &sites[instruction.as<isa::Probe>().site];
}

}  // namespace lockstep::check
