#pragma once

#include "emulator/check/sites.hpp"
#include "isa/passes/edit.hpp"

namespace lockstep::check {

// Every pass in this folder is written in these terms.
using isa::Access;
using isa::BlockId;
using isa::Instruction;
using isa::kNone;
using isa::Op;
using isa::Space;
using isa::Type;
using isa::Value;

/// A rewriter that can also emit calls to the checker.
class Prober : public isa::Rewriter {
 public:
  Prober(isa::Function& function, Sites& sites) : Rewriter(function), sites(sites) {}

  /// Numbers a site at the instruction being visited.
  uint32_t add_site(Site site) {
    site.location = location;
    return sites.add(site);
  }

  Value probe_if(Value condition, uint32_t site, std::vector<Value> operands, Type result = Type::Void) {
    operands.insert(operands.begin(), condition);
    return emit(Op::Observe, result, std::move(operands), encode(isa::Probe{isa::Probe::Checker, site}));
  }

  Value probe(const Site& site, std::vector<Value> operands = {}, Type result = Type::Void) {
    return probe_if(constant(Type::Bool, 1), add_site(site), std::move(operands), result);
  }

  /// Keeps the instruction being visited here, so that more can follow it. The rule must then give kNone.
  void keep(Value value) { function.blocks[block].push_back(value); }

  Sites& sites;
};

/// The site of one of the checker's own probes, or null.
inline const Site* site_at(const Sites& sites, const Instruction& instruction) {
  if (instruction.op != Op::Observe || instruction.as<isa::Probe>().observer != isa::Probe::Checker)
    return nullptr;
  return &sites[instruction.as<isa::Probe>().site];
}

}  // namespace lockstep::check
