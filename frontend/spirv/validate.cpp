#include "frontend/spirv/validate.hpp"

#include <spirv/unified1/OpenCL.std.h>

#include <algorithm>
#include <unordered_set>

#include "frontend/spirv/call_graph.hpp"
#include "frontend/spirv/tools.hpp"

// SPIRV-Tools validates a copy of the module. The copy has no debug information and no hints, and wherever
// LLVM's translator is known to break a rule in a way whose meaning is plain, it has a stand-in of the same
// type. The loader checks those places itself.

namespace lockstep::frontend::spirv {
namespace {

constexpr uint32_t kCoreMaskBits = 0xFFFF;  ///< The higher bits of a mask belong to vendors.

class Copy {
 public:
  explicit Copy(const Module& module) : module_(module), words_(module.header.begin(), module.header.end()) {
    // Entry points are left out, since kernels call kernels and list too few variables. So it is a library.
    add(OpCapability, {static_cast<uint32_t>(spv::Capability::Linkage)});
    for (const Instruction& instruction : module.declarations) add_declaration(instruction);
    // Private variables may stand anywhere. Out here they also spare the validator a walk of the dominator
    // tree for each use, which takes quadratic time in a long function.
    for (const Instruction& instruction : std::span(module.code).subspan(module.declarations.size())) {
      if (is_private_variable(instruction)) replace(instruction, OpUndef);
    }
    // A declaration may not follow a definition, but does.
    for (const bool is_defined : {false, true}) {
      for (const Function& function : module.functions) {
        if (function.blocks.empty() != is_defined) add_function(function);
      }
    }
  }

  Words words() const { return words_; }

 private:
  void add(spv::Op op, std::initializer_list<uint32_t> first, Words rest = {}) {
    words_.push_back((1 + first.size() + rest.size()) << spv::WordCountShift | static_cast<uint32_t>(op));
    words_.insert(words_.end(), first);
    words_.insert(words_.end(), rest.begin(), rest.end());
  }
  void keep(const Instruction& instruction) { add(instruction.op, {}, instruction.words.subspan(1)); }
  void rename(const Instruction& instruction, spv::Op op) { add(op, {}, instruction.words.subspan(1)); }
  void replace(const Instruction& instruction, spv::Op op) {
    add(op, {instruction.type, instruction.result});
  }

  bool is_plain_constant(Id id) const { return plain_constants_.contains(id); }
  spv::Op kind_of_type(Id value) const { return module_.definition(module_.definition(value).type).op; }

  static bool is_private_variable(const Instruction& instruction) {
    return instruction.op == OpVariable &&
           static_cast<spv::StorageClass>(instruction[0]) == spv::StorageClass::Function;
  }

  /// An optimiser may leave a bool in constant memory.
  bool is_replaced_variable(const Instruction& instruction) const {
    return is_private_variable(instruction) ||
           (instruction.op == OpVariable &&
            module_.definition(module_.definition(instruction.type)[1]).op == OpTypeBool);
  }

  bool is_checked_decoration(const Instruction& decoration) const {
    using enum spv::Decoration;
    const auto kind = static_cast<spv::Decoration>(decoration[1]);
    return (kind == SpecId || kind == CPacked || kind == BuiltIn || kind == LinkageAttributes) &&
           !is_replaced_variable(module_.definition(decoration[0]));
  }

  void add_declaration(const Instruction& instruction) {
    if (is_left_to_the_loader(instruction.op)) return;
    switch (instruction.op) {
      case OpAliasDomainDeclINTEL:
      case OpAliasScopeDeclINTEL:
      case OpAliasScopeListDeclINTEL:
      case OpConstantCompositeContinuedINTEL:
      case OpSpecConstantCompositeContinuedINTEL: return;
      case OpCapability:
        if (!is_hint(instruction)) keep(instruction);
        return;
      case OpDecorate:
        if (is_checked_decoration(instruction)) keep(instruction);
        return;
      case OpConstantTrue:
      case OpConstantFalse:
      case OpConstant: plain_constants_.insert(instruction.result); return keep(instruction);
      case OpConstantNull: plain_constants_.insert(instruction.result); return add_null(instruction);
      case OpConstantComposite:
      case OpSpecConstantComposite: return add_composite(instruction);
      case OpSpecConstantOp:
        // An address may be that of a variable which is declared later.
        if (module_.definition(instruction.type).op == OpTypePointer)
          return replace(instruction, OpConstantNull);
        return keep(instruction);
      case OpVariable: return add_variable(instruction);
      default: return keep(instruction);
    }
  }

  /// The validator wants the index of a struct's member to be an OpConstant.
  void add_null(const Instruction& instruction) {
    const Instruction& type = module_.definition(instruction.type);
    if (type.op != OpTypeInt || type[0] != 32) return keep(instruction);
    add(OpConstant, {instruction.type, instruction.result, 0});
  }

  void add_composite(const Instruction& instruction) {
    const Instruction* next = &instruction + 1;
    const bool is_continued =
        next != module_.code.data() + module_.code.size() &&
        (next->op == OpConstantCompositeContinuedINTEL || next->op == OpSpecConstantCompositeContinuedINTEL);
    const bool is_plain =
        std::ranges::all_of(instruction.operands, [&](Id part) { return is_plain_constant(part); });
    plain_constants_.insert(instruction.result);
    if (is_plain && !is_continued) return rename(instruction, OpConstantComposite);
    replace(instruction, OpConstantNull);
  }

  /// An initialiser may be undefined, or come later, or belong to an import.
  void add_variable(const Instruction& instruction) {
    if (is_replaced_variable(instruction)) return replace(instruction, OpUndef);
    add(OpVariable, {instruction.type, instruction.result, instruction[0]});
  }

  /// A block may stand before its dominator, so the copy has them in an order where none does.
  void add_function(const Function& function) {
    const Instruction& head = *function.head;
    add(OpFunction, {head.type, head.result, head[0] & kCoreMaskBits}, head.from(1));
    for (const Instruction& parameter : function.parameters) keep(parameter);
    std::vector<uint32_t> order = reverse_postorder(function.blocks);
    const std::unordered_set<uint32_t> reachable(order.begin(), order.end());
    for (uint32_t index = 0; index < function.blocks.size(); ++index) {
      if (!reachable.contains(index)) order.push_back(index);
    }
    for (const uint32_t index : order) {
      for (const Instruction& instruction : function.blocks[index].instructions) add_statement(instruction);
    }
    add(OpFunctionEnd, {});
  }

  void add_statement(const Instruction& instruction) {
    switch (instruction.op) {
      case OpLoopMerge:
      case OpSelectionMerge:
      case OpLoopControlINTEL:
      case OpLifetimeStart:
      case OpLifetimeStop: return;
      case OpLoad: return add_access(instruction, 1);
      case OpStore:
      case OpCopyMemory: return add_access(instruction, 2);
      case OpCopyMemorySized:
        if (!is_plain_constant(instruction[2])) add_access(instruction, 3);  // The size may be zero.
        return;
      case OpVariable:
        if (!is_private_variable(instruction)) keep(instruction);
        return;
      case OpPhi: return add_phi(instruction);
      // Later versions dropped these two, and text is assembled as the latest.
      case OpAtomicCompareExchangeWeak: return rename(instruction, OpAtomicCompareExchange);
      case OpLessOrGreater: return rename(instruction, OpFOrdNotEqual);
      default: return is_tolerated(instruction) ? replace(instruction, OpUndef) : keep(instruction);
    }
  }

  bool is_tolerated(const Instruction& instruction) const {
    switch (instruction.op) {
      case OpSelect:
        return kind_of_type(instruction[0]) == OpTypeBool && kind_of_type(instruction[1]) != OpTypeInt;
      case OpGroupNonUniformBroadcast: return !is_plain_constant(instruction[2]);
      case OpExtInst:
        // A format outside constant memory; a vector with a scalar exponent.
        return instruction[1] == OpenCLLIB::Printf || instruction[1] == OpenCLLIB::Ldexp;
      default: return false;
    }
  }

  /// Leaves out the memory operands that name alias scopes.
  void add_access(const Instruction& instruction, size_t mask_index) {
    if (instruction.size() <= mask_index || instruction[mask_index] <= kCoreMaskBits)
      return keep(instruction);
    add(instruction.op, {},
        instruction.words.subspan(1, instruction.words.size() - 1 - instruction.from(mask_index).size()));
  }

  /// A predecessor is listed once for each of its edges.
  void add_phi(const Instruction& phi) {
    std::vector<uint32_t> operands;
    std::unordered_set<Id> predecessors;
    for (size_t index = 0; index < phi.size(); index += 2) {
      if (predecessors.insert(phi[index + 1]).second)
        operands.insert(operands.end(), {phi[index], phi[index + 1]});
    }
    add(OpPhi, {phi.type, phi.result}, operands);
  }

  const Module& module_;
  std::vector<uint32_t> words_;
  std::unordered_set<Id> plain_constants_;
};

}  // namespace

bool is_left_to_the_loader(spv::Op op) {
  return op == OpEntryPoint || op == OpExecutionMode || op == OpExecutionModeId || op == OpDecorateId ||
         op == OpDecorateString || op == OpMemberDecorate || op == OpMemberDecorateString ||
         op == OpGroupMemberDecorate;
}

void validate(const Module& module) {
  check_calls(module);
  if (!is_beyond_the_validator(module)) run_validator(Copy(module).words());
  const bool offers_something = std::ranges::any_of(module.declarations, [](const Instruction& instruction) {
    return instruction.op == OpEntryPoint ||
           (instruction.op == OpCapability &&
            static_cast<spv::Capability>(instruction[0]) == spv::Capability::Linkage);
  });
  if (!offers_something) invalid("the module has neither an entry point nor the Linkage capability");
}

}  // namespace lockstep::frontend::spirv
