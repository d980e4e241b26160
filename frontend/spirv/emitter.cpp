#include "frontend/spirv/emitter.hpp"

#include <algorithm>

#include "frontend/spirv/indirect_calls.hpp"
#include "frontend/spirv/limits.hpp"
#include "frontend/spirv/odd_widths.hpp"
#include "frontend/spirv/shader/shader.hpp"
#include "frontend/spirv/work_item.hpp"

namespace lockstep::frontend::spirv {

using enum isa::Type;

Value Emitter::place(isa::Instruction instruction) {
  unit.charge(1 + instruction.operands.size() / 4);
  if (!has_trait(instruction.op, isa::Pure) && instruction.op != Op::Note) last_load = {};
  return Builder::place(std::move(instruction));
}

isa::Type Emitter::result_scalar(const Instruction& instruction) const {
  const Type& component = result_type(instruction).component();
  if (!component.is_scalar())
    invalid("the result of {} %{} has a wrong type", instruction.name(), instruction.result);
  return component.scalar;
}

const Emitter::Definition& Emitter::lookup(Id id) {
  if (const auto found = definitions_.find(id); found != definitions_.end()) return found->second;
  const isa::BlockId current = std::exchange(block, 0);
  const VectorLoad load = last_load;
  Definition definition = materialize(id);
  block = current;
  last_load = load;
  return definitions_[id] = std::move(definition);
}

/// Builds something of module scope in the prologue.
Emitter::Definition Emitter::materialize(Id id) {
  const Type& type = type_of_id(id);
  if (!unit.is_constant(id) && unit.module.has_decoration(id, spv::Decoration::BuiltIn)) {
    const Values scalars = read_built_in(*this, id);
    Pointer copy = new_variable(type.pointee().size, type.pointee().alignment);
    write(copy, type.pointee(), scalars);
    copy.origin = &type.pointee();
    return {{copy.address}, copy};
  }
  const std::vector<isa::Type> types = type.scalar_types();
  unit.charge(types.size());
  Definition definition;
  for (const Scalar scalar : unit.constant(id)) {
    const isa::Type wanted = types[definition.scalars.size()];
    const Value number = constant(wanted == Ptr || scalar.global != isa::kNone ? I64 : wanted, scalar.bits);
    definition.scalars.push_back(reinterpret(
        scalar.global == isa::kNone ? number : offset(global_address(scalar.global), number), wanted));
  }
  if (const isa::Global* global = unit.global(id); global != nullptr && global->space != Space::Generic) {
    definition.pointer = {definition.scalars[0], {.space = global->space}, &type.pointee()};
  }
  return definition;
}

const Values& Emitter::values(Id id) { return lookup(id).scalars; }

Values Emitter::values(Id id, size_t count) {
  const Values& own = values(id);
  kValueSize.check(count);
  if (own.size() == 1) return Values(count, own[0]);
  if (own.size() != count) invalid("%{} has {} components where {} are expected", id, own.size(), count);
  return own;
}

Value Emitter::integer(Id id, isa::Type type, bool is_signed) {
  if (type_of_id(id).kind != Type::Int) invalid("%{} is used as an integer but is not one", id);
  return resize(scalar(id), type, is_signed);
}

Pointer Emitter::pointer(Id id) {
  const Type& type = type_of_id(id);
  const std::optional<Pointer>& known = lookup(id).pointer;
  Pointer found = known ? *known : Pointer{scalar(id), {.space = type.space}, &type.pointee()};
  found.access.is_volatile |=
      unit.module.is_shader && unit.module.has_decoration(id, spv::Decoration::Volatile);
  return found;
}

void Emitter::define(const Instruction& instruction, Values scalars) {
  unit.charge(scalars.size() / 4);
  const auto scalar_type = [&](Value value) { return type_of(value); };
  if (!std::ranges::equal(scalars, result_type(instruction).scalar_types(), {}, scalar_type)) {
    invalid("the operands of {} %{} do not fit its type", instruction.name(), instruction.result);
  }
  definitions_.try_emplace(instruction.result, Definition{std::move(scalars)});
}

void Emitter::define_pointer(const Instruction& instruction, Pointer pointer) {
  define(instruction, {pointer.address});
  if (pointer.origin == nullptr) pointer.origin = &result_type(instruction).pointee();
  definitions_[instruction.result].pointer = pointer;
}

void Emitter::define_each(const Instruction& instruction, Words operands,
                          const std::function<Value(const Values&)>& make) {
  const size_t count = result_type(instruction).scalar_count;
  std::vector<Values> columns;
  for (const Id id : operands) {
    unit.charge(count / 4);
    columns.push_back(values(id, count));
  }
  Values results;
  Values row(columns.size());
  for (size_t component = 0; component < count; ++component) {
    std::ranges::transform(columns, row.begin(), [&](const Values& column) { return column[component]; });
    results.push_back(make(row));
  }
  define(instruction, std::move(results));
}

Value Emitter::from_half(Value value) {
  return type_of(value) == I16 ? emit(Op::HalfToFloat, F32, {value}) : value;
}

Value Emitter::to_half_if(isa::Type type, Value value) {
  return type == I16 ? emit(Op::FloatToHalf, I16, {value}) : value;
}

Pointer Emitter::element(const Pointer& base, Value index, uint64_t stride) {
  return {offset(base.address, with_constant(Op::Mul, index, stride)), base.access};
}

Pointer Emitter::new_variable(uint64_t size, uint32_t alignment) {
  kVariableSize.check(size);
  unit.charge(1);
  const Value address =
      function.add({.op = Op::Variable,
                    .type = Ptr,
                    .immediate = encode(isa::Extent{static_cast<uint32_t>(size), alignment}),
                    .location = location});
  function.blocks[0].push_back(address);
  return {address, {.space = Space::Private}};
}

Value Emitter::read(isa::Type type, const Pointer& from) {
  if (type == Bool) return with_constant(Op::Ne, read(I8, from), 0);
  return load(type, from.address, from.access);
}

void Emitter::write(const Pointer& to, Value value) {
  store(to.address, type_of(value) == Bool ? resize(value, I8) : value, to.access);
}

Values Emitter::read(const Type& type, const Pointer& from) {
  kValueSize.check(type.scalar_count);
  Values scalars;
  from.layout_of(type)->for_each_scalar(
      [&](const Type& leaf, uint64_t at) { scalars.push_back(read(leaf.scalar, offset(from, at))); });
  return scalars;
}

void Emitter::write(const Pointer& to, const Type& type, const Values& scalars) {
  if (scalars.size() != type.scalar_count) invalid("a stored value does not fit its pointer");
  auto next = scalars.begin();
  to.layout_of(type)->for_each_scalar([&](const Type&, uint64_t at) { write(offset(to, at), *next++); });
}

void Emitter::note_alignment(const Pointer& pointer, uint64_t alignment) {
  if (function[pointer.address].op == Op::Variable) return;
  note({.kind = isa::Note::Aligned, .number = static_cast<uint32_t>(std::bit_floor(alignment))},
       {pointer.address});
}

void Emitter::note_variable(const Pointer& variable, std::string name) {
  std::vector<isa::Declaration>& variables = unit.object.module.variables;
  note({.kind = isa::Note::Variable, .number = static_cast<uint32_t>(variables.size())}, {variable.address});
  variables.push_back({std::move(name)});
}

Values Emitter::call(uint32_t callee, Values arguments) {
  const Value call = emit(Op::Call, Void, std::move(arguments), callee);
  Values results;
  for (const isa::Type type : unit.object.module.functions[callee].results) {
    results.push_back(emit(Op::Result, type, {call}, results.size()));
  }
  return results;
}

Values Emitter::call_library(const std::string& name, Values arguments, std::vector<isa::Type> results) {
  std::vector<isa::Type> parameters;
  for (const Value argument : arguments) parameters.push_back(type_of(argument));
  const size_t count = results.size();
  Values scalars =
      call(unit.import("lockstep_" + name, std::move(parameters), std::move(results)), std::move(arguments));
  if (scalars.size() != count) invalid("'{}' is used with two different result types", name);
  return scalars;
}

isa::BlockId Emitter::new_block() {
  ranks.push_back(ranks[block]);
  return function.add_block();
}

void Emitter::when(Value condition, const std::function<void()>& body) {
  const isa::BlockId before = std::exchange(block, new_block());
  const isa::BlockId first = block;
  body();
  const isa::BlockId after = new_block();
  jump(after);
  block = before;
  branch(condition, first, after);
  block = after;
}

void Emitter::loop(Value first, Value end, Value step, const std::function<void(Value)>& body) {
  const Pointer counter = new_variable(sizeof(uint64_t), alignof(uint64_t));
  write(counter, first);
  const isa::BlockId header = new_block();
  jump(header);
  block = header;
  const Value index = read(I64, counter);
  const Value continues = binary(Op::ULt, index, end);
  const isa::BlockId start = block = new_block();
  body(index);
  write(counter, binary(Op::Add, index, step));
  jump(header);
  const isa::BlockId after = new_block();
  block = header;
  branch(continues, start, after);
  block = after;
}

bool define_componentwise(Emitter& e, const Instruction& instruction, Componentwise operation) {
  if (operation.rule == nullptr) return false;
  e.define_each(instruction, instruction.first(operation.arity),
                [&](const Values& x) { return operation.rule(e, x); });
  return true;
}

void translate_statement(Emitter& e, const Instruction& instruction) {
  if (translate_shader_statement(e, instruction)) return;
  for (const auto translate :
       {translate_odd_width, translate_memory, translate_arithmetic, translate_conversion,
        translate_composite, translate_opencl_std, translate_synchronization, translate_group, translate_pipe,
        translate_image, translate_indirect_call}) {
    if (translate(e, instruction)) return;
  }
  unsupported("SPIR-V instruction {}", instruction.name());
}

}  // namespace lockstep::frontend::spirv
