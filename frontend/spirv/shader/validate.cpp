#include "frontend/spirv/validate.hpp"

#include <algorithm>
#include <array>

#include "frontend/spirv/call_graph.hpp"
#include "frontend/spirv/limits.hpp"
#include "frontend/spirv/shader/support.hpp"
#include "frontend/spirv/tools.hpp"

namespace lockstep::frontend::spirv {
namespace {

/// The validator's time on one function's structure grows with up to the cube of its blocks.
constexpr size_t kMostValidatedBlocks = 512;

/// The validator asks for these where there are pointers. The rest are the loader's to check.
bool is_checked_decoration(const Instruction& decoration) {
  using enum spv::Decoration;
  constexpr std::array kChecked = {Aliased, Restrict, AliasedPointer, RestrictPointer, ArrayStride, SpecId};
  return std::ranges::count(kChecked, spv::Decoration{decoration[1]}) != 0;
}

/// Entry points and layouts are left out: their rules depend on the version, which text does not have, and
/// on features of the host's choosing.
bool is_validated(const Instruction& instruction) {
  switch (instruction.op) {
    case OpDecorate: return is_checked_decoration(instruction);
    case OpExtension: return instruction.string(0) != kReconvergenceExtension;
    default: return !is_left_to_the_loader(instruction.op);
  }
}

bool is_merge(const Instruction& instruction) {
  return instruction.op == OpLoopMerge || instruction.op == OpSelectionMerge;
}

/// What the validator is shown of a module.
class Copy {
 public:
  explicit Copy(const Module& module) : module_(module), words_(module.header.begin(), module.header.end()) {
    declare(spv::Capability::Linkage);  // With no entry point, the copy has to pass for a library.
    for (const Instruction& instruction : module.declarations) {
      keep(instruction);
      // Without its BufferBlock decoration, an old storage buffer looks like a uniform block.
      if (instruction.op == OpCapability &&
          spv::Capability{instruction[0]} == spv::Capability::StorageBuffer16BitAccess)
        declare(spv::Capability::UniformAndStorageBuffer16BitAccess);
    }
    for (const Function& function : module.functions) add_function(function);
  }

  Words words() const { return words_; }

 private:
  void add(spv::Op op, std::initializer_list<uint32_t> operands = {}) {
    words_.push_back((1 + operands.size()) << spv::WordCountShift | static_cast<uint32_t>(op));
    words_.insert(words_.end(), operands);
  }
  void declare(spv::Capability capability) { add(OpCapability, {static_cast<uint32_t>(capability)}); }
  void keep(const Instruction& instruction) {
    if (is_validated(instruction))
      words_.insert(words_.end(), instruction.words.begin(), instruction.words.end());
  }

  void add_function(const Function& function) {
    keep(*function.head);
    for (const Instruction& parameter : function.parameters) keep(parameter);
    if (function.blocks.size() > kMostValidatedBlocks) {
      add_as_one_block(function);
    } else {
      for (const Block& block : function.blocks) {
        for (const Instruction& instruction : block.instructions) keep(instruction);
      }
    }
    add(OpFunctionEnd);
  }

  /// Leaves the control flow for the loader to check, as that of a kernel can be.
  void add_as_one_block(const Function& function) {
    add(OpLabel, {function.blocks[0].label()});
    for (const Block& block : function.blocks) {
      for (const Instruction& instruction : block.instructions.subspan(1, block.instructions.size() - 2)) {
        if (instruction.op == OpPhi) {
          add_phi_as_copy(instruction);
        } else if (!is_merge(instruction)) {
          keep(instruction);
        }
      }
    }
    add(OpUnreachable);
  }

  /// An undefined value would not do for a pointer.
  void add_phi_as_copy(const Instruction& phi) {
    for (size_t index = 0; index < phi.size(); index += 2) {
      if (&module_.definition(phi[index]) < &phi)
        return add(OpCopyObject, {phi.type, phi.result, phi[index]});
    }
    add(OpUndef, {phi.type, phi.result});
  }

  const Module& module_;
  std::vector<uint32_t> words_;
};

/// A merge block is as deep as its header, and the header's other successors are one deeper.
void check_nesting(const Function& function) {
  std::vector<std::optional<uint32_t>> depths(function.blocks.size());
  const auto reach = [&](uint32_t block, uint32_t depth) { depths[block] = depths[block].value_or(depth); };
  for (const uint32_t index : reverse_postorder(function.blocks)) {
    const Block& block = function.blocks[index];
    uint32_t depth = depths[index].value_or(0);
    const Instruction& merge = block.instructions[block.instructions.size() - 2];
    if (is_merge(merge)) reach(function.block(merge[0]), depth++);
    kConstructDepth.check(depth);
    for (const uint32_t next : block.successors) reach(next, depth);
  }
}

void check_member(const Module& module, Id type, uint32_t member) {
  const Instruction& structure = module.definition(type);
  if (structure.op != OpTypeStruct || member >= structure.size())
    invalid("%{} has no member {}", type, member);
}

void check_entry_point(const Module& module, const Instruction& entry) {
  if (module.definition(entry[1]).op != OpFunction) invalid("the entry point %{} is no function", entry[1]);
  for (const Id variable : entry.from(2 + entry.string(2).size() / 4 + 1)) {
    if (module.definition(variable).op != OpVariable) invalid("%{} of an interface is no variable", variable);
  }
}

/// SPIRV-Cross trusts what these instructions refer to, and the validator may not see them.
void check_references(const Module& module, std::span<const Instruction> instructions) {
  for (const Instruction& instruction : instructions) {
    switch (instruction.op) {
      case OpMemberName:
      case OpMemberDecorate:
      case OpMemberDecorateString: check_member(module, instruction[0], instruction[1]); break;
      case OpGroupMemberDecorate: unsupported("SPIR-V instruction {}", instruction.name());
      case OpSelectionMerge: module.definition(instruction[0]); break;
      case OpLoopMerge:
        for (const Id label : instruction.first(2)) module.definition(label);
        break;
      case OpEntryPoint: check_entry_point(module, instruction); break;
      case OpExecutionModeId:
        for (const Id operand : instruction.from(2)) module.definition(operand);
        break;
      default: break;
    }
  }
}

}  // namespace

void check_shader(const Module& module) {
  check_shader_support(module);
  check_references(module, module.code);
  check_references(module, module.debug);
  check_calls(module);
  for (const Function& function : module.functions) check_nesting(function);
  run_validator(Copy(module).words());
}

}  // namespace lockstep::frontend::spirv
