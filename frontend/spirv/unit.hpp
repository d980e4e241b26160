#pragma once

#include <functional>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "frontend/spirv/module.hpp"
#include "frontend/spirv/shader/variables.hpp"
#include "frontend/spirv/types.hpp"
#include "isa/link.hpp"

namespace lockstep::frontend::spirv {

/// One scalar of a constant: a number, or the address of a global plus a number.
struct Scalar {
  uint64_t bits = 0;
  uint32_t global = isa::kNone;
};

/// A module in the course of translation: its types, constants and variables, and the object it becomes.
class Unit {
 public:
  /// Translates all but the bodies of the functions.
  explicit Unit(const Module& module);

  /// The scalars of a constant, or the address of a module-scope variable.
  std::vector<Scalar> constant(Id id) const;
  bool is_constant(Id id) const { return constants_.contains(id); }
  /// The value of an integer constant.
  std::optional<uint64_t> integer(Id id) const;
  /// The global whose address, with no offset, `id` is.
  const isa::Global* global(Id id) const;

  const Function& function(Id id) const { return module.functions[function_index(id)]; }
  /// Functions have the same index in the module and in the object.
  uint32_t function_index(Id id) const;
  /// Whether the function is an entry point, or is exported under the name of one.
  bool is_kernel(Id function) const;
  /// Declares a function of the built-in library.
  uint32_t import(const std::string& name, std::vector<isa::Type> parameters, std::vector<isa::Type> results);
  /// Local memory of our own. Equal names give the same global.
  uint32_t local_scratch(const std::string& name, uint64_t size);
  /// A constant global that holds the constant `id`.
  uint32_t table(Id id);
  /// Counts work towards the limit that keeps a small module from expanding without bound.
  void charge(uint64_t scalars);

  const Module& module;
  const ShaderVariables variables;
  Types types;
  isa::Object object;

 private:
  /// With neither scalars nor parts, it is all zeros.
  struct Constant {
    std::vector<Scalar> scalars;
    std::vector<Id> parts;
  };
  using ScalarVisitor = std::function<void(Type::Member place, Scalar scalar)>;

  void declare(const Instruction& instruction);
  void declare_variable(const Instruction& instruction);
  void declare_function(const Function& function);
  void add_export(std::map<std::string, uint32_t>& exports, const Linkage& linkage, uint32_t index);
  void evaluate_pending();
  void evaluate(const Instruction& instruction);
  void initialize(const Instruction& variable);
  void fill(isa::Global& global, const Type& type, Id constant);
  /// Visits the scalars that a constant spells out, each with its place counted from `place`.
  void visit_constant(Id id, Type::Member place, const ScalarVisitor& visit) const;

  std::unordered_map<Id, Constant> constants_;
  /// OpSpecConstantOps wait as long as they can, since they may name variables that are declared later.
  std::vector<const Instruction*> pending_;
  Id last_composite_ = 0;
  std::unordered_map<Id, uint32_t> function_indices_;
  std::unordered_map<std::string, Id> entry_points_;
  std::unordered_set<Id> kernels_;
  std::map<std::pair<std::string, std::vector<isa::Type>>, uint32_t> imports_;
  std::map<std::string, uint32_t> scratch_;
  std::unordered_map<Id, uint32_t> tables_;
  std::optional<uint32_t> shared_blocks_;
  uint64_t initialized_bytes_ = 0;
  uint64_t work_ = 0;
};

/// The alignment of what an OpVariable holds.
uint32_t variable_alignment(const Unit& unit, const Instruction& variable);

}  // namespace lockstep::frontend::spirv
