#include "frontend/spirv/shader/layouts.hpp"

#include <unordered_set>

#include "frontend/spirv/shader/variables.hpp"

namespace lockstep::frontend::spirv {
namespace {

bool is_buffer(const Instruction& variable) {
  using enum spv::StorageClass;
  const spv::StorageClass storage = storage_class(variable);
  return storage == Uniform || storage == StorageBuffer || storage == PushConstant;
}

const Instruction& without_arrays(const Module& module, Id id) {
  const Instruction* type = &module.definition(id);
  while (type->op == OpTypeArray || type->op == OpTypeRuntimeArray) type = &module.definition((*type)[0]);
  return *type;
}

/// Those of buffers, and of whatever a device address may point at.
std::vector<Id> find_shared_types(const Module& module) {
  std::vector<Id> types;
  for (const Instruction& instruction : module.declarations) {
    if (instruction.op == OpVariable && is_buffer(instruction)) {
      types.push_back(module.definition(instruction.type)[1]);
      if (without_arrays(module, types.back()).op != OpTypeStruct)
        invalid("the buffer %{} is not a struct", instruction.result);
    } else if (instruction.op == OpTypePointer &&
               spv::StorageClass{instruction[0]} == spv::StorageClass::PhysicalStorageBuffer) {
      types.push_back(instruction[1]);
    }
  }
  return types;
}

}  // namespace

void check_layouts(const Module& module) {
  std::unordered_set<Id> seen;
  for (std::vector<Id> pending = find_shared_types(module); !pending.empty();) {
    const Instruction& type = without_arrays(module, pending.back());
    pending.pop_back();
    if (type.op != OpTypeStruct || !seen.insert(type.result).second) continue;
    for (uint32_t member = 0; member < type.size(); ++member) {
      if (!module.has_member_decoration(type.result, member, spv::Decoration::Offset))
        invalid("member {} of %{} lies in a buffer, but has no Offset", member, type.result);
      pending.push_back(type[member]);
    }
  }
}

}  // namespace lockstep::frontend::spirv
