#pragma once

#include <map>

#include "frontend/spirv/debug/source_types.hpp"
#include "frontend/spirv/emitter.hpp"

namespace lockstep::frontend::spirv {

/// Turns a module's debug information into notes in its code, as that is translated. Where the module has
/// only lines and names, it makes do with those.
class Annotator {
 public:
  Annotator(const Unit& unit, DebugInfo& output);

  /// Once the function's parameters are defined.
  void begin_function(Emitter& e, const Function& function);
  /// For each instruction of a block but its label.
  void before(Emitter& e, const Instruction& instruction);

 private:
  /// The operands of a DebugScope.
  struct Context {
    Id scope = 0;
    Id inlined_at = 0;
    bool operator==(const Context&) const = default;
  };
  /// A DebugDeclare or a DebugValue.
  struct Binding {
    const DebugEntry* entry;
    Context context;
  };
  struct Lines {
    uint32_t first = 0;
    uint32_t last = 0;
  };
  struct Notes {
    std::vector<Binding> bindings;
    const SourcePosition* line = nullptr;
  };

  void keep_texts();
  void plan_notes(const Function& function);
  const SourceScope* scope(Id id, unsigned depth = 0);
  const SourcePosition* call_site(Id inlined_at, unsigned depth = 0);
  const SourcePosition* position(Context context, isa::Location location);

  void declare_described_globals(Emitter& e);
  void declare_shader_globals(Emitter& e);
  uint32_t global(Id id, SourceVariable variable);
  void declare_named(Emitter& e, const Instruction& declaration, SourceVariable::Role role);
  void bind(Emitter& e, const Binding& binding);
  void keep_result(Emitter& e, Id value);
  uint32_t add_variable(SourceVariable variable);
  const SourceType& type_of(Id value) { return types_.derive(unit_.types.of_value(value)); }
  const SourceType& type_behind(Id pointer) { return types_.derive(unit_.types.of_value(pointer).pointee()); }
  void note(Emitter& e, DebugNote note, Value operand = isa::kNone);
  void note_address(Emitter& e, uint32_t variable, Value pointer);
  void note_copy(Emitter& e, uint32_t variable, Id value);

  const Unit& unit_;
  const Module& module_;
  DebugInfo& output_;
  DebugEntries entries_;
  SourceTypes types_;
  bool has_scopes_ = false;
  bool has_variables_ = false;
  std::unordered_map<Id, Id> descriptions_;  ///< Of functions and of module-scope variables.
  std::unordered_map<Id, const SourceScope*> scopes_;
  std::unordered_map<Id, const SourcePosition*> call_sites_;
  std::unordered_map<Id, uint32_t> globals_;

  // Of the function that is being translated.
  const Function* function_ = nullptr;
  const SourceScope* function_scope_ = nullptr;
  std::unordered_map<const Instruction*, Notes> notes_;
  std::unordered_map<Id, Lines> uses_;               ///< Of each variable.
  std::map<std::pair<Id, Id>, uint32_t> variables_;  ///< By the variable and where it is inlined.
  std::map<std::pair<uint32_t, uint64_t>, Pointer> copies_;
  std::optional<uint32_t> result_;
};

}  // namespace lockstep::frontend::spirv
