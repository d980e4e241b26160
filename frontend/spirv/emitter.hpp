#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "frontend/spirv/unit.hpp"
#include "isa/builder.hpp"

namespace lockstep::frontend::spirv {

using isa::Op;
using isa::Space;
using isa::Value;
/// The scalars of one SPIR-V value.
using Values = std::vector<Value>;

/// An address, with what is known about the memory there.
struct Pointer {
  /// The form of `type` that lies there, which may have a layout of its own.
  const Type* layout_of(const Type& type) const {
    return origin != nullptr && origin->id == type.id ? origin : &type;
  }

  Value address;
  isa::Access access;
  /// What it pointed at before any casts.
  const Type* origin = nullptr;
};

/// Builds one ISA function, and knows the scalars that stand for each SPIR-V id in it. Block 0 is a prologue
/// for what belongs to the whole function.
class Emitter : public isa::Builder {
 public:
  Emitter(Unit& unit, isa::Function& function) : Builder(function), unit(unit) {}

  const Type& type_of_id(Id id) const { return unit.types.of_value(id); }
  const Type& result_type(const Instruction& instruction) const { return unit.types[instruction.type]; }
  /// Of the result, or of its components.
  isa::Type result_scalar(const Instruction& instruction) const;

  bool is_defined(Id id) const { return definitions_.contains(id); }
  const Values& values(Id id);
  /// Exactly `count` scalars: the value's own, or its only one repeated.
  Values values(Id id, size_t count);
  Value scalar(Id id) { return values(id, 1)[0]; }
  /// An integer scalar, resized.
  Value integer(Id id, isa::Type type, bool is_signed = false);
  Pointer pointer(Id id);

  /// The scalars must be those that the instruction's type calls for.
  void define(const Instruction& instruction, Values scalars);
  void define_pointer(const Instruction& instruction, Pointer pointer);
  /// Defines each component of the result as a function of that component of each operand.
  void define_each(const Instruction& instruction, Words operands,
                   const std::function<Value(const Values&)>& make);

  // In floating-point arithmetic an I16 is a half, which is worked on as a float.
  Value from_half(Value value);
  Value to_half_if(isa::Type type, Value value);

  Value offset(Value address, Value bytes) { return emit(Op::Offset, isa::Type::Ptr, {address, bytes}); }
  Pointer offset(const Pointer& base, uint64_t bytes) {
    return {offset(base.address, i64(bytes)), base.access};
  }
  /// The address of element `index` of an array at `base`.
  Pointer element(const Pointer& base, Value index, uint64_t stride);
  Value global_address(uint32_t global) { return emit(Op::Global, isa::Type::Ptr, {}, global); }
  /// Constant memory that holds a constant.
  Pointer table(Id id) {
    return {global_address(unit.table(id)), {.space = Space::Constant}, &type_of_id(id)};
  }
  Pointer new_variable(uint64_t size, uint32_t alignment);
  /// A bool in memory is a byte.
  Value read(isa::Type type, const Pointer& from);
  void write(const Pointer& to, Value value);
  Values read(const Type& type, const Pointer& from);
  void write(const Pointer& to, const Type& type, const Values& scalars);

  void note(isa::Note what, Values operands = {}) {
    emit(Op::Note, isa::Type::Void, std::move(operands), encode(what));
  }
  /// Notes that the next access through this pointer needs the alignment.
  void note_alignment(const Pointer& pointer, uint64_t alignment);
  /// Notes that a variable of the source has no contents from here on.
  void note_variable(const Pointer& variable, std::string name);

  Values call(uint32_t callee, Values arguments);
  Values call_library(const std::string& name, Values arguments, std::vector<isa::Type> results);

  /// Starts a block. Blocks made while one SPIR-V block is translated are ordered directly after it.
  isa::BlockId new_block();
  void when(Value condition, const std::function<void()>& body);
  /// Runs `body` for the i64 values first, first + step and so on, below `end`.
  void loop(Value first, Value end, Value step, const std::function<void(Value)>& body);

  Unit& unit;
  /// For each ISA block, the place of the SPIR-V block that it was made for.
  std::vector<uint32_t> ranks = {0};

  /// Whether our compiler has said that the source itself names the next atomic's scope.
  bool has_explicit_scope = false;

  /// The last vector that was loaded, until anything else touches memory.
  struct VectorLoad {
    Id pointer = 0;
    Id result = 0;
  } last_load;

 protected:
  Value place(isa::Instruction instruction) override;

 private:
  struct Definition {
    Values scalars;
    std::optional<Pointer> pointer;
  };

  const Definition& lookup(Id id);
  Definition materialize(Id id);

  std::unordered_map<Id, Definition> definitions_;
};

using Rule = Value (*)(Emitter&, const Values&);

/// How to make one component of a result from that component of each operand.
struct Componentwise {
  size_t arity = 0;
  Rule rule = nullptr;
};

/// Has no rule if the instruction is not arithmetic on each component alone.
Componentwise find_componentwise(spv::Op op);

/// Returns false if there is no rule.
bool define_componentwise(Emitter& e, const Instruction& instruction, Componentwise operation);

/// Translates any instruction but a call, a variable or one of control flow.
void translate_statement(Emitter& e, const Instruction& instruction);

/// Tells the Subgroup scope from the Workgroup scope, and refuses any other.
bool is_subgroup_scope(const Emitter& e, const Instruction& instruction, size_t operand);

// Each of these returns false if the instruction is not of its topic.
bool translate_arithmetic(Emitter& e, const Instruction& instruction);
bool translate_conversion(Emitter& e, const Instruction& instruction);
bool translate_composite(Emitter& e, const Instruction& instruction);
bool translate_memory(Emitter& e, const Instruction& instruction);
bool translate_synchronization(Emitter& e, const Instruction& instruction);
bool translate_group(Emitter& e, const Instruction& instruction);
bool translate_pipe(Emitter& e, const Instruction& instruction);
bool translate_image(Emitter& e, const Instruction& instruction);
bool translate_opencl_std(Emitter& e, const Instruction& instruction);

}  // namespace lockstep::frontend::spirv
