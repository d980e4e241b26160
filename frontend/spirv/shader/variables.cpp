#include "frontend/spirv/shader/variables.hpp"

#include "frontend/spirv/limits.hpp"

// Both searches take any operand that equals a variable's id for a use of it. A literal that happens to do so
// costs a parameter or a copy, and changes no result.

namespace lockstep::frontend::spirv {

ShaderVariables::ShaderVariables(const Module& module) {
  if (!module.is_shader) return;
  find_tables(module);
  find_idle_functions(module);
  std::vector<Id> variables;
  for (const Instruction& instruction : module.declarations) {
    const Id id = instruction.result;
    if (instruction.op != OpVariable || module.has_decoration(id, spv::Decoration::BuiltIn)) continue;
    variables.push_back(id);
    if (storage_class(instruction) != spv::StorageClass::Workgroup && !is_table(id)) passed_.insert(id);
  }
  find_uses(module, variables);
}

void ShaderVariables::find_tables(const Module& module) {
  std::unordered_map<Id, Id> roots;  // For each pointer into a candidate, the variable.
  for (const Instruction& instruction : module.code) {
    if (instruction.op == OpVariable && storage_class(instruction) == spv::StorageClass::Private &&
        instruction.size() > 1 &&
        module.definition(module.definition(instruction.type)[1]).op == OpTypeArray) {
      tables_.insert(roots[instruction.result] = instruction.result);
    } else if (is_access_chain(instruction.op) && roots.contains(instruction[0])) {
      roots[instruction.result] = roots[instruction[0]];
    }
  }
  for (const Instruction& instruction : std::span(module.code).subspan(module.declarations.size())) {
    if (instruction.op == OpLoad || roots.contains(instruction.result)) continue;
    for (const Id operand : instruction.operands) {
      if (roots.contains(operand)) tables_.erase(roots[operand]);
    }
  }
}

void ShaderVariables::find_idle_functions(const Module& module) {
  std::unordered_map<Id, const Function*> functions;
  for (const Function& function : module.functions) {
    functions[function.id()] = &function;
    idle_.insert(function.id());
  }
  std::vector<Id> pending;
  for (const Instruction& instruction : module.declarations) {
    if (is_compute_entry_point(instruction)) pending.push_back(instruction[1]);
  }
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (idle_.erase(id) == 0) continue;
    for (const Block& block : functions[id]->blocks) {
      for (const Instruction& instruction : block.instructions) {
        if (instruction.op == OpFunctionCall) pending.push_back(instruction[0]);
      }
    }
  }
}

void ShaderVariables::find_uses(const Module& module, const std::vector<Id>& variables) {
  // For each variable or function, the functions that name it.
  std::unordered_map<Id, std::unordered_set<Id>> users;
  for (const Id variable : variables) users[variable];
  Id function = 0;
  for (const Instruction& instruction : std::span(module.code).subspan(module.declarations.size())) {
    if (instruction.op == OpFunction) function = instruction.result;
    if (instruction.op == OpFunctionCall) users[instruction[0]].insert(function);
    for (const Id operand : instruction.operands) {
      const Instruction* definition = users.contains(operand) ? module.find(operand) : nullptr;
      if (definition != nullptr && definition->op == OpVariable) users[operand].insert(function);
    }
  }
  uint64_t work = 0;
  for (const Id variable : variables) {
    for (std::vector<Id> pending = {variable}; !pending.empty();) {
      const std::unordered_set<Id>& callers = users[pending.back()];
      pending.pop_back();
      kScalarCount.check(work += callers.size());
      for (const Id user : callers) {
        std::vector<Id>& used = uses_[user];
        if (!used.empty() && used.back() == variable) continue;
        used.push_back(variable);
        pending.push_back(user);
      }
    }
  }
}

std::vector<Id> ShaderVariables::used_by(Id function) const {
  return uses_.contains(function) ? uses_.at(function) : std::vector<Id>{};
}

std::vector<Id> ShaderVariables::passed_to(Id function) const {
  std::vector<Id> variables = used_by(function);
  std::erase_if(variables, [&](Id variable) { return !is_passed(variable); });
  return variables;
}

}  // namespace lockstep::frontend::spirv
