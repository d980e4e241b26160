#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "frontend/build.hpp"
#include "isa/builder.hpp"

// What a program's modules say about its source, in one form for every dialect of debug information.

namespace lockstep::frontend {

struct SourceType {
  enum class Kind {
    Opaque,  ///< Void, or something whose inside is not described.
    Bool,
    Signed,
    Unsigned,
    Float,
    Pointer,
    Reference,
    Vector,
    Array,
    Struct,  ///< Or a class or a union.
    Alias,   ///< Another name for `element`.
  };

  struct Member {
    std::string name;  ///< Empty for a base class or an anonymous struct or union.
    const SourceType* type;
    uint64_t offset;
    /// Of a bit-field, counted from `offset`; otherwise both are 0.
    unsigned first_bit = 0;
    unsigned bits = 0;
  };

  /// The type behind any aliases.
  const SourceType& resolved() const {
    const SourceType* type = this;
    while (type->kind == Kind::Alias) type = type->element;
    return *type;
  }

  Kind kind = Kind::Opaque;
  std::string name;  ///< Empty for a type that is spelled in terms of its element.
  uint64_t size = 0;
  const SourceType* element = nullptr;  ///< Or the pointee.
  uint64_t count = 0;                   ///< Of elements; 0 if the type leaves that open.
  uint64_t stride = 0;                  ///< From one element to the next.
  std::vector<Member> members;
  std::map<int64_t, std::string> enumerators;
};

/// A function, or a block in one.
struct SourceScope {
  const SourceScope& function() const {
    const SourceScope* scope = this;
    while (scope->parent != nullptr) scope = scope->parent;
    return *scope;
  }

  const SourceScope* parent = nullptr;  ///< Null for a function.
  std::string name;                     ///< Of a function.
  std::string file;
  uint32_t line = 0;
  bool is_artificial = false;  ///< The compiler wrote it.
};

struct SourcePosition {
  const SourceScope* scope = nullptr;
  const std::string* file = nullptr;
  uint32_t line = 0;  ///< 0 if unknown.
  uint32_t column = 0;
  const SourcePosition* inlined_at = nullptr;
};

struct SourceVariable {
  enum class Role { Local, Parameter, Result };
  enum class Storage {
    Memory,
    Copy,  ///< The program keeps the value elsewhere, so a change to the copy would mean nothing.
    Word,  ///< The note gives the value itself, not an address.
  };
  std::string name;
  const SourceType* type;
  const SourceScope* scope = nullptr;  ///< Null at program scope.
  const SourcePosition* inlined_at = nullptr;
  uint32_t line = 0;
  uint32_t last_line = 0;  ///< That uses it, where the module has no scopes to go by; otherwise 0.
  Role role = Role::Local;
  Storage storage = Storage::Memory;
};

/// The meaning of an Op::Observe that the loader has put into the code.
struct DebugNote {
  enum class Kind {
    Function,  ///< The first note in each function of the modules, and the only one that the library lacks.
    Line,      ///< Code of this line begins.
    Jump,      ///< The same, where that code is only a jump.
    Variable,  ///< The operand is the variable's address, or 0 if it has none from here on.
  };
  Kind kind;
  const SourcePosition* position = nullptr;
  uint32_t variable = 0;
};

/// Its parts point at each other.
struct DebugInfo {
  DebugInfo() = default;
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;

  /// The one copy of a file's name.
  const std::string* file(const std::string& name) { return &texts.try_emplace(name).first->first; }

  std::deque<SourceType> types;
  std::deque<SourceScope> scopes;
  std::deque<SourcePosition> positions;
  std::vector<SourceVariable> variables;
  std::vector<DebugNote> notes;              ///< By the number of the observing site.
  std::map<std::string, std::string> texts;  ///< By file; empty unless a module holds the text.
};

/// Shows the debugger every active lane, and `operand` if there is one.
inline void emit_probe(isa::Builder& b, uint32_t site, isa::Value operand = isa::kNone) {
  std::vector<isa::Value> operands = {b.constant(isa::Type::Bool, 1)};
  if (operand != isa::kNone) operands.push_back(operand);
  b.emit(isa::Op::Observe, isa::Type::Void, std::move(operands),
         encode(isa::Probe{isa::Probe::Debugger, site}));
}

/// As build_program(), but the code has notes in it, which `debug_info` explains.
Program build_annotated_program(std::span<const SpirvWords> modules, DebugInfo& debug_info);

}  // namespace lockstep::frontend
