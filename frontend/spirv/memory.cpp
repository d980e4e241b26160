#include "frontend/spirv/bits.hpp"
#include "frontend/spirv/copy.hpp"
#include "frontend/spirv/emitter.hpp"
#include "frontend/spirv/shader/shader.hpp"
#include "frontend/spirv/work_item.hpp"

namespace lockstep::frontend::spirv {
namespace {

using enum isa::Type;

/// The optional operands that say how memory is accessed.
struct MemoryOperands {
  MemoryOperands(const Instruction& instruction, size_t index) {
    if (index >= instruction.size()) return;
    const auto has = [&](spv::MemoryAccessMask bit) {
      return (instruction[index] & static_cast<uint32_t>(bit)) != 0;
    };
    is_volatile = has(spv::MemoryAccessMask::Volatile);
    if (has(spv::MemoryAccessMask::Aligned)) alignment = std::max(instruction[index + 1], 1U);
  }

  Pointer apply(Emitter& e, Id id) const {
    Pointer pointer = e.pointer(id);
    e.note_alignment(pointer, alignment.value_or(1));
    pointer.access.is_volatile |= is_volatile;
    return pointer;
  }

  bool is_volatile = false;
  std::optional<uint64_t> alignment;
};

void translate_load(Emitter& e, const Instruction& instruction) {
  const Id source = instruction[0];
  if (e.unit.module.has_decoration(source, spv::Decoration::BuiltIn)) {
    return e.define(instruction, read_built_in(e, source));
  }
  const Type& type = e.result_type(instruction);
  e.define(instruction, e.read(type, MemoryOperands(instruction, 1).apply(e, source)));
  if (type.kind == Type::Vector && !e.unit.module.is_shader) e.last_load = {source, instruction.result};
}

/// `v.y = 1` arrives as a load and a store of all of `v`. Storing only what changed keeps the updates that
/// other work-items make to the other components.
void store_changes(Emitter& e, const Pointer& target, Id loaded, Id stored) {
  const uint64_t stride = e.type_of_id(loaded).component().size;
  const Instruction& change = e.unit.module.definition(stored);
  if (change.op == OpVectorInsertDynamic && change[0] == loaded && target.access.space != Space::Private) {
    return e.write(e.element(target, e.integer(change[2], I64), stride), e.scalar(change[1]));
  }
  const Values& before = e.values(loaded);
  const Values after = e.values(stored, before.size());
  for (size_t index = 0; index < before.size(); ++index) {
    if (after[index] != before[index]) e.write(e.offset(target, index * stride), after[index]);
  }
}

void translate_store(Emitter& e, const Instruction& instruction) {
  const Pointer target = MemoryOperands(instruction, 2).apply(e, instruction[0]);
  const auto [loaded_from, loaded] = e.last_load;
  if (loaded_from == instruction[0] && loaded != instruction[1])
    return store_changes(e, target, loaded, instruction[1]);
  store_value(e, target, instruction[1]);
}

void translate_copy(Emitter& e, const Instruction& instruction) {
  const bool is_sized = instruction.op == OpCopyMemorySized;
  const MemoryOperands operands(instruction, is_sized ? 3 : 2);
  const Type& type = e.type_of_id(instruction[0]).pointee();
  const Value size = is_sized ? e.integer(instruction[2], I64) : e.i64(type.size);
  copy_memory(e, operands.apply(e, instruction[0]), operands.apply(e, instruction[1]), size,
              operands.alignment.value_or(type.alignment));
}

uint64_t step_of(const Type& pointer) {
  return pointer.stride != 0 ? pointer.stride : pointer.pointee().size;
}

void translate_access_chain(Emitter& e, const Instruction& instruction) {
  Pointer pointer = e.pointer(instruction[0]);
  const Type& base = e.type_of_id(instruction[0]);
  const Type* type = pointer.layout_of(base.pointee());
  Value offset = e.i64(0);
  const auto advance = [&](Id index, uint64_t stride) {
    offset = e.binary(Op::Add, offset, e.with_constant(Op::Mul, e.integer(index, I64, true), stride));
  };
  Words indices = instruction.from(1);
  if (instruction.op == OpPtrAccessChain || instruction.op == OpInBoundsPtrAccessChain) {
    advance(instruction[1], step_of(base));
    indices = instruction.from(2);
  } else if (!indices.empty() && is_descriptor_array(e.unit, base)) {
    const Pointer table{pointer.address, {.space = Space::Private}};
    pointer.address = e.read(Ptr, e.element(table, e.integer(indices[0], I64, true), byte_size(Ptr)));
    type = type->element;
    indices = indices.subspan(1);
  }
  for (const Id index : indices) {
    if (type->kind == Type::Vector || type->kind == Type::Array) {
      advance(index, type->stride);
      type = type->element;
    } else {
      const Type::Member member = type->member(e.unit.integer(index).value_or(~uint64_t{0}));
      type = member.type;
      offset = e.with_constant(Op::Add, offset, member.offset);
      pointer.access.is_volatile |= member.is_volatile;
    }
  }
  e.define_pointer(instruction, {e.offset(pointer.address, offset), pointer.access, type});
}

/// Where a pointer leads is kept through casts, even to the generic address space.
void translate_cast(Emitter& e, const Instruction& instruction) {
  Pointer pointer = e.pointer(instruction[0]);
  const Space named = e.result_type(instruction).space;
  const bool was_generic = e.type_of_id(instruction[0]).space == Space::Generic;
  if (was_generic && pointer.access.space == Space::Generic) pointer.access.space = named;
  e.define_pointer(instruction, pointer);
}

Value is_in_space(Emitter& e, Id pointer, Space space) {
  const Space known = e.pointer(pointer).access.space;
  if (known != Space::Generic && known != Space::Constant) return e.constant(Bool, known == space ? 1 : 0);
  return e.with_constant(Op::Eq, e.emit(Op::SpaceOf, I64, {e.scalar(pointer)}), static_cast<uint64_t>(space));
}

void translate_memory_semantics(Emitter& e, const Instruction& instruction) {
  const auto flag_if = [&](Space space, spv::MemorySemanticsMask flag) {
    return e.select(is_in_space(e, instruction[0], space), e.i32(static_cast<uint32_t>(flag)), e.i32(0));
  };
  const Value local = flag_if(Space::Local, spv::MemorySemanticsMask::WorkgroupMemory);
  const Value global = flag_if(Space::Global, spv::MemorySemanticsMask::CrossWorkgroupMemory);
  e.define(instruction, {e.binary(Op::Or, local, global)});
}

/// Only that of a whole variable is noted.
void start_lifetime(Emitter& e, const Instruction& instruction) {
  const Pointer pointer = e.pointer(instruction[0]);
  const isa::Instruction& variable = e.function[pointer.address];
  if (variable.op != Op::Variable ||
      (instruction[1] != 0 && instruction[1] < variable.as<isa::Extent>().size))
    return;
  const Instruction& definition = e.unit.module.definition(instruction[0]);
  if (definition.op != OpVariable && definition.op != OpBitcast) return;
  e.note_variable(pointer, e.unit.module.name(definition.op == OpBitcast ? definition[0] : instruction[0]));
}

void translate_difference(Emitter& e, const Instruction& instruction) {
  const Value first = bits_of(e, e.scalar(instruction[0]));
  const Value bytes = e.binary(Op::Sub, first, bits_of(e, e.scalar(instruction[1])));
  const Value elements = e.with_constant(Op::SDiv, bytes, step_of(e.type_of_id(instruction[0])));
  e.define(instruction, {e.resize(elements, e.result_scalar(instruction))});
}

}  // namespace

bool translate_memory(Emitter& e, const Instruction& instruction) {
  switch (instruction.op) {
    case OpLoad: translate_load(e, instruction); break;
    case OpStore: translate_store(e, instruction); break;
    case OpCopyMemory:
    case OpCopyMemorySized: translate_copy(e, instruction); break;
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain: translate_access_chain(e, instruction); break;
    case OpCopyObject:
    case OpBitcast:
      if (e.result_type(instruction).kind != Type::Pointer ||
          e.type_of_id(instruction[0]).kind != Type::Pointer) {
        return false;
      }
      [[fallthrough]];
    case OpPtrCastToGeneric:
    case OpGenericCastToPtr:
    case OpPtrCastToCrossWorkgroupINTEL:
    case OpCrossWorkgroupCastToPtrINTEL: translate_cast(e, instruction); break;
    case OpGenericCastToPtrExplicit: {
      const Value fits = is_in_space(e, instruction[0], space_of(instruction[1]));
      e.define(instruction, {e.select(fits, e.scalar(instruction[0]), e.constant(Ptr, 0))});
      break;
    }
    case OpGenericPtrMemSemantics: translate_memory_semantics(e, instruction); break;
    case OpPtrDiff: translate_difference(e, instruction); break;
    case OpSizeOf:
      e.define(instruction,
               {e.constant(e.result_scalar(instruction), e.type_of_id(instruction[0]).pointee().size)});
      break;
    case OpLifetimeStart: start_lifetime(e, instruction); break;
    case OpLifetimeStop: break;
    default: return false;
  }
  return true;
}

}  // namespace lockstep::frontend::spirv
