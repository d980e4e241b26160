#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "frontend/spirv/instruction.hpp"

namespace lockstep::frontend::spirv {

struct Block {
  std::span<const Instruction> instructions;  ///< From the label to the terminator.
  std::vector<uint32_t> successors;  ///< Indices of blocks, as often and in the order that they are named.

  Id label() const { return instructions.front().result; }
  const Instruction& terminator() const { return instructions.back(); }
};

struct Function {
  const Instruction* head = nullptr;
  std::span<const Instruction> parameters;
  std::vector<Block> blocks;  ///< Empty if it is only declared.
  std::unordered_map<Id, uint32_t> block_index;

  Id id() const { return head->result; }
  uint32_t block(Id label) const;
};

/// The blocks that can be reached from the first, each after those that dominate it.
std::vector<uint32_t> reverse_postorder(const std::vector<Block>& blocks);

struct Linkage {
  std::string name;
  spv::LinkageType type;
};

/// The structure of a SPIR-V binary, with its debug information set aside. Views the words it is made from.
/// Nothing is checked beyond what finding that structure needs.
class Module {
 public:
  explicit Module(Words words);
  Module(const Module&) = delete;

  const Instruction* find(Id id) const { return id < definitions_.size() ? definitions_[id] : nullptr; }
  const Instruction& definition(Id id) const;
  /// From OpName; empty if there is none.
  std::string name(Id id) const;
  /// The text of an OpString; empty if there is none.
  std::string string(Id id) const;

  bool has_decoration(Id id, spv::Decoration kind) const { return find_decoration(id, kind) != nullptr; }
  /// The first operand of a decoration that must have one.
  std::optional<uint32_t> decoration_value(Id id, spv::Decoration kind) const;
  bool has_member_decoration(Id type, uint32_t member, spv::Decoration kind) const {
    return find_member_decoration(type, member, kind) != nullptr;
  }
  std::optional<uint32_t> member_decoration_value(Id type, uint32_t member, spv::Decoration kind) const;
  bool has_attribute(Id parameter, spv::FunctionParameterAttribute attribute) const;
  std::optional<Linkage> linkage(Id id) const;
  /// The name by which the host reads and writes a variable that this module defines.
  std::optional<std::string> host_name(Id id) const;
  /// Whether the literals of an OpSwitch take two words.
  bool has_wide_cases(const Instruction& instruction) const;

  Words header;
  bool is_shader = false;
  std::vector<Instruction> code;              ///< All but the debug information.
  std::span<const Instruction> declarations;  ///< The code before the first function.
  std::vector<Function> functions;
  std::vector<Instruction> debug;       ///< Names, strings and descriptions of the source.
  std::vector<Instruction> debug_info;  ///< The instructions of OpenCL.DebugInfo.100.
  std::vector<std::string> files;       ///< What the instructions' locations refer to.

 private:
  class Reader;

  void index_definitions();
  void index_decorations();
  void find_functions();
  void find_successors(Function& function) const;
  const Instruction* find_decoration(Id id, spv::Decoration kind, std::optional<uint32_t> value = {}) const;
  const Instruction* find_member_decoration(Id type, uint32_t member, spv::Decoration kind) const;

  std::vector<const Instruction*> definitions_;
  std::unordered_map<Id, Instruction> names_;
  std::unordered_map<Id, Instruction> strings_;
  std::unordered_map<Id, std::vector<const Instruction*>> decorations_;
  std::map<std::tuple<Id, uint32_t, spv::Decoration>, const Instruction*> member_decorations_;
};

/// Whether the memory model is another than OpenCL's. Looks no further than that.
bool declares_shader_model(Words words);

/// The words without the instructions of OpenCL.DebugInfo.100, in which LLVM's translator writes operands
/// that no other tool can read.
std::vector<uint32_t> without_debug_info(Words words);

}  // namespace lockstep::frontend::spirv
