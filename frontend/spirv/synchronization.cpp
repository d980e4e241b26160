#include <algorithm>
#include <utility>

#include "frontend/spirv/bits.hpp"
#include "frontend/spirv/emitter.hpp"

// An ISA atomic is sequentially consistent, and one thread runs a whole work-group. So a fence is needed only
// where plain accesses must be ordered as other work-groups see them.

namespace lockstep::frontend::spirv {
namespace {

using enum isa::Type;
using isa::Note;
using Semantics = spv::MemorySemanticsMask;

/// A scope and memory semantics. What is not constant counts as the strongest.
class Ordering {
 public:
  Ordering(const Emitter& e, Id scope, Id semantics)
      : scope_(e.unit.integer(scope).value_or(0)), semantics_(e.unit.integer(semantics).value_or(~0U)) {}

  bool is_wider_than_work_group() const { return scope() == isa::Scope::Device; }
  bool is_sequential() const { return has(Semantics::SequentiallyConsistent); }
  bool is_relaxed() const {
    return !is_sequential() && !has(Semantics::Acquire | Semantics::Release | Semantics::AcquireRelease);
  }

  Note as_note(Note::Kind kind) const {
    const auto if_has = [&](Semantics bits, uint8_t flag) { return has(bits) ? flag : 0; };
    const Semantics both = Semantics::AcquireRelease | Semantics::SequentiallyConsistent;
    const uint8_t order =
        if_has(both | Semantics::Acquire, Note::Acquire) | if_has(both | Semantics::Release, Note::Release);
    const uint8_t memory =
        if_has(Semantics::WorkgroupMemory, Note::LocalMemory) |
        if_has(Semantics::CrossWorkgroupMemory | Semantics::UniformMemory | Semantics::ImageMemory,
               Note::GlobalMemory);
    return {kind, scope(), order, memory};
  }

 private:
  isa::Scope scope() const {
    switch (static_cast<spv::Scope>(scope_)) {
      case spv::Scope::Invocation: return isa::Scope::WorkItem;
      case spv::Scope::Subgroup: return isa::Scope::Subgroup;
      case spv::Scope::Workgroup: return isa::Scope::WorkGroup;
      default: return isa::Scope::Device;
    }
  }
  bool has(Semantics bits) const { return (semantics_ & static_cast<uint32_t>(bits)) != 0; }

  uint64_t scope_;
  uint64_t semantics_;
};

void fence(Emitter& e, bool is_sequential) { e.emit(Op::Fence, Void, {}, is_sequential ? 1 : 0); }

bool may_be_opencl_c(const Module& module) {
  if (module.is_shader) return false;
  const auto source = std::ranges::find(module.debug, OpSource, &Instruction::op);
  return source == module.debug.end() || (*source)[0] == static_cast<uint32_t>(spv::SourceLanguage::OpenCL_C);
}

/// LLVM's translator makes the atomic functions of OpenCL C 1, which work between work-groups, look like
/// relaxed ones with the scope of a work-group.
Note describe_atomic(Emitter& e, const Instruction& instruction) {
  Note note = Ordering(e, instruction[1], instruction[2]).as_note(Note::Atomic);
  const bool is_explicit = std::exchange(e.has_explicit_scope, false);
  if (is_explicit || note.scope != isa::Scope::WorkGroup || note.order != Note::Relaxed) return note;
  if (may_be_opencl_c(e.unit.module)) note.scope = isa::Scope::Device;
  return note;
}

Pointer atomic_target(Emitter& e, const Instruction& instruction) {
  Pointer target = e.pointer(instruction[0]);
  const Type& type = e.type_of_id(instruction[0]).pointee();
  if (type.size < 2) unsupported("{} on a type of {} bits", instruction.name(), 8 * type.size);
  target.access.is_volatile = true;
  e.note_alignment(target, type.size);
  e.note(describe_atomic(e, instruction));
  return target;
}

/// On 16 bits the ISA can only compare and exchange, so this tries until it has guessed what is there.
Value update_short(Emitter& e, const Instruction& instruction, Op combine, Value operand) {
  const Pointer guess = e.new_variable(sizeof(uint16_t), alignof(uint16_t));
  e.write(guess, e.constant(I16, 0));
  const isa::BlockId attempt = e.new_block();
  e.jump(attempt);
  e.block = attempt;
  const Value expected = e.read(I16, guess);
  const bool is_half = combine == Op::FAdd || combine == Op::FMin || combine == Op::FMax;
  const Value desired =
      combine == Op::Select ? operand
      : is_half ? e.to_half_if(I16, e.binary(combine, e.from_half(expected), e.from_half(operand)))
                : e.binary(combine, expected, operand);
  const Pointer target = atomic_target(e, instruction);
  const Value old =
      e.emit(Op::CompareExchange, I16, {target.address, expected, desired}, encode(target.access));
  e.write(guess, old);
  const isa::BlockId done = e.new_block();
  e.branch(e.binary(Op::Eq, old, expected), done, attempt);
  e.block = done;
  return old;
}

/// Op::Select as `combine` exchanges.
Value update(Emitter& e, const Instruction& instruction, Op combine, Value operand) {
  if (e.type_of(operand) == I16) return update_short(e, instruction, combine, operand);
  Pointer target = atomic_target(e, instruction);
  target.access.combine = combine;
  return e.emit(Op::Atomic, e.type_of(operand), {target.address, operand}, encode(target.access));
}

Value atomic_load(Emitter& e, const Instruction& instruction) {
  const Ordering ordering(e, instruction[1], instruction[2]);
  const Pointer source = atomic_target(e, instruction);
  const bool is_shared = source.access.space != Space::Local && source.access.space != Space::Private;
  const bool is_fenced = is_shared && !ordering.is_relaxed() && ordering.is_wider_than_work_group();
  if (is_fenced && ordering.is_sequential()) fence(e, false);
  const Value value = e.read(e.result_scalar(instruction), source);
  if (is_fenced) fence(e, false);
  return value;
}

void atomic_store(Emitter& e, const Instruction& instruction, Value value) {
  if (Ordering(e, instruction[1], instruction[2]).is_relaxed())
    return e.write(atomic_target(e, instruction), value);
  update(e, instruction, Op::Select, value);
}

Value compare_exchange(Emitter& e, const Instruction& instruction) {
  const Pointer target = atomic_target(e, instruction);
  const Value desired = bits_of(e, e.scalar(instruction[4]));
  const Value expected = bits_of(e, e.scalar(instruction[5]));
  const Value old = e.emit(Op::CompareExchange, e.type_of(desired), {target.address, expected, desired},
                           encode(target.access));
  return e.reinterpret(old, e.result_scalar(instruction));
}

std::optional<Value> atomic_result(Emitter& e, const Instruction& instruction) {
  const auto with_operand = [&](Op combine) {
    return update(e, instruction, combine, e.scalar(instruction[3]));
  };
  const auto number = [&](int64_t value) { return e.constant(e.result_scalar(instruction), value); };
  switch (instruction.op) {
    case OpAtomicLoad: return atomic_load(e, instruction);
    case OpAtomicExchange: return with_operand(Op::Select);
    case OpAtomicCompareExchange:
    case OpAtomicCompareExchangeWeak: return compare_exchange(e, instruction);
    case OpAtomicIIncrement: return update(e, instruction, Op::Add, number(1));
    case OpAtomicIDecrement: return update(e, instruction, Op::Add, number(-1));
    case OpAtomicIAdd: return with_operand(Op::Add);
    case OpAtomicISub:
      return update(e, instruction, Op::Add, e.binary(Op::Sub, number(0), e.scalar(instruction[3])));
    case OpAtomicSMin: return with_operand(Op::SMin);
    case OpAtomicUMin: return with_operand(Op::UMin);
    case OpAtomicSMax: return with_operand(Op::SMax);
    case OpAtomicUMax: return with_operand(Op::UMax);
    case OpAtomicAnd: return with_operand(Op::And);
    case OpAtomicOr: return with_operand(Op::Or);
    case OpAtomicXor: return with_operand(Op::Xor);
    case OpAtomicFAddEXT: return with_operand(Op::FAdd);
    case OpAtomicFMinEXT: return with_operand(Op::FMin);
    case OpAtomicFMaxEXT: return with_operand(Op::FMax);
    case OpAtomicFlagTestAndSet:
      return e.with_constant(Op::Ne, update(e, instruction, Op::Select, e.i32(1)), 0);
    default: return std::nullopt;
  }
}

void translate_barrier(Emitter& e, const Instruction& instruction) {
  const Ordering ordering(e, instruction[1], instruction[2]);
  const auto barrier = is_subgroup_scope(e, instruction, 0) ? Op::SubgroupBarrier : Op::Barrier;
  if (ordering.is_wider_than_work_group()) fence(e, ordering.is_sequential());
  // In a shader, it waits only for the active lanes.
  if (barrier == Op::SubgroupBarrier && !e.unit.module.is_shader)
    e.note({.kind = Note::Converged, .number = 1});
  Note note = ordering.as_note(Note::Barrier);
  // Only OpenCL C keeps the orders of local and global memory apart. In other languages any barrier passes on
  // what a work-item has acquired, and DPC++'s reductions rely on that.
  note.number = may_be_opencl_c(e.unit.module) ? 0 : Note::LocalMemory | Note::GlobalMemory;
  e.note(note);
  e.emit(barrier, Void);
}

}  // namespace

bool is_subgroup_scope(const Emitter& e, const Instruction& instruction, size_t operand) {
  const auto scope = static_cast<spv::Scope>(e.unit.integer(instruction[operand]).value_or(0));
  if (scope != spv::Scope::Workgroup && scope != spv::Scope::Subgroup) {
    unsupported("{} with an execution scope other than a constant Workgroup or Subgroup", instruction.name());
  }
  return scope == spv::Scope::Subgroup;
}

bool translate_synchronization(Emitter& e, const Instruction& instruction) {
  if (const std::optional<Value> result = atomic_result(e, instruction)) {
    e.define(instruction, {*result});
    return true;
  }
  switch (instruction.op) {
    case OpAtomicStore: atomic_store(e, instruction, e.scalar(instruction[3])); break;
    case OpAtomicFlagClear: atomic_store(e, instruction, e.i32(0)); break;
    case OpControlBarrier: translate_barrier(e, instruction); break;
    case OpMemoryBarrier: {
      // Kernels written for OpenCL 1 use mem_fence, whose scope is the work-group, between work-groups too.
      const Ordering ordering(e, instruction[0], instruction[1]);
      e.note(ordering.as_note(Note::Fence));
      fence(e, ordering.is_sequential() && ordering.is_wider_than_work_group());
      break;
    }
    default: return false;
  }
  return true;
}

}  // namespace lockstep::frontend::spirv
