#pragma once

#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "frontend/spirv/module.hpp"

namespace lockstep::frontend::spirv {

/// A shader keeps its resources, and each invocation's own globals, in variables of module scope. The ISA
/// has no such thing, so a function takes the address of each one that it needs as a further parameter.
class ShaderVariables {
 public:
  /// Finds nothing in a module of kernels.
  explicit ShaderVariables(const Module& module);

  bool is_passed(Id variable) const { return passed_.contains(variable); }
  /// Whether it is a private variable that never changes, so that all invocations can share one copy.
  bool is_table(Id variable) const { return tables_.contains(variable); }

  /// Whether only the other stages in the module can reach a function, or none.
  bool is_idle(Id function) const { return idle_.contains(function); }

  /// The variables that a function or its callees may use, in the order of their declarations.
  std::vector<Id> used_by(Id function) const;
  /// Those of them that it takes as parameters.
  std::vector<Id> passed_to(Id function) const;

 private:
  void find_tables(const Module& module);
  void find_idle_functions(const Module& module);
  void find_uses(const Module& module, const std::vector<Id>& variables);

  std::unordered_set<Id> passed_;
  std::unordered_set<Id> tables_;
  std::unordered_set<Id> idle_;
  std::unordered_map<Id, std::vector<Id>> uses_;
};

inline bool is_compute_entry_point(const Instruction& instruction) {
  return instruction.op == OpEntryPoint &&
         spv::ExecutionModel{instruction[0]} == spv::ExecutionModel::GLCompute;
}

inline spv::StorageClass storage_class(const Instruction& variable) {
  return static_cast<spv::StorageClass>(variable[0]);
}

}  // namespace lockstep::frontend::spirv
