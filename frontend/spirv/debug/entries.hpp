#pragma once

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/OpenCLDebugInfo100.h>

#include <optional>
#include <unordered_map>

#include "frontend/spirv/unit.hpp"

namespace lockstep::frontend::spirv {

/// One instruction of debug information. Validation never sees these, so a missing operand reads as 0.
///
/// The OpenCL and the non-semantic sets number their instructions alike. They differ in a few operands, and
/// in that the latter gives numbers as the ids of constants.
struct DebugEntry {
  Id id(size_t index) const { return index < operands.size() ? operands[index] : 0; }

  uint32_t kind = OpenCLDebugInfo100DebugInfoNone;
  Words operands;
  bool is_non_semantic = false;
};

/// The debug information of a module, by id.
class DebugEntries {
 public:
  explicit DebugEntries(const Unit& unit);

  /// An entry of the kind DebugInfoNone if there is no other.
  const DebugEntry& operator[](Id id) const;
  /// In the module's order.
  const std::vector<Id>& ids() const { return ids_; }

  /// An operand that is a literal in the OpenCL set.
  uint64_t number(const DebugEntry& entry, size_t index) const;
  /// An operand that is a constant in every set.
  uint64_t constant(const DebugEntry& entry, size_t index) const;
  std::string text(const DebugEntry& entry, size_t index) const {
    return unit_.module.string(entry.id(index));
  }
  /// The name of the file that a DebugSource operand stands for.
  std::string file(const DebugEntry& entry, size_t index) const { return text((*this)[entry.id(index)], 0); }

 private:
  const Unit& unit_;
  std::unordered_map<Id, DebugEntry> entries_;
  std::vector<Id> ids_;
};

/// Visits what the module has set aside between an instruction of its code and the one before.
void for_each_aside(const Module& module, const Instruction& next,
                    const std::function<void(const Instruction&)>& visit);

}  // namespace lockstep::frontend::spirv
