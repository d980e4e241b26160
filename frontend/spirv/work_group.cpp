#include "frontend/spirv/work_group.hpp"

#include "frontend/spirv/copy.hpp"
#include "frontend/spirv/work_item.hpp"

namespace lockstep::frontend::spirv {
namespace {

using isa::Collective;
using isa::Query;
using enum isa::Type;

/// A work-group with more subgroups than this combines them in rounds.
constexpr uint64_t kSlots = 128;

Pointer scratch(Emitter& e, const std::string& name, uint64_t size) {
  return {e.global_address(e.unit.local_scratch(name, size)),
          {.space = Space::Local, .marks = isa::Access::Internal}};
}

Value apply(Emitter& e, Collective collective, Value a, Value b) {
  const Value result = e.binary(collective.combine, a, b);
  return collective.is_half != 0 ? e.from_half(e.to_half_if(I16, result)) : result;
}

/// Combines the totals of the subgroups below `end`, which is at least 1. Each subgroup leaves its total in a
/// slot, and one work-item turns the slots into running totals, in order.
Value combine_totals(Emitter& e, Collective collective, Value total, Value end) {
  const isa::Type type = e.type_of(total);
  const uint64_t size = byte_size(type);
  const Pointer slots = scratch(e, fmt::format("work-group totals of {} bytes", size), kSlots * size);
  const auto slot = [&](Value index) { return e.element(slots, index, size); };
  const auto read_before = [&](Value index) {
    return e.read(type, slot(e.with_constant(Op::Sub, index, 1)));
  };
  const Pointer result = e.new_variable(size, size);
  e.write(result, total);
  const Value count = subgroup_count(e);
  e.loop(e.i64(0), count, e.i64(kSlots), [&](Value first) {
    const auto slots_below = [&](Value subgroup) {
      return e.with_constant(Op::UMin, e.binary(Op::Sub, subgroup, first), kSlots);
    };
    const Value own = e.binary(Op::Sub, e.query(Query::SubgroupId), first);
    const Value is_first_lane = e.with_constant(Op::Eq, e.query(Query::SubgroupLocalId), 0);
    e.when(e.binary(Op::And, is_first_lane, e.with_constant(Op::ULt, own, kSlots)),
           [&] { e.write(slot(own), total); });
    e.emit(Op::Barrier, Void);
    e.when(e.with_constant(Op::Eq, local_linear_id(e), 0), [&] {
      e.loop(e.i64(1), slots_below(count), e.i64(1), [&](Value index) {
        const Value before = read_before(index);
        e.write(slot(index), apply(e, collective, before, e.read(type, slot(index))));
      });
    });
    e.emit(Op::Barrier, Void);
    e.when(e.binary(Op::ULt, first, end), [&] {
      const Value part = read_before(slots_below(end));
      const Value with_earlier = apply(e, collective, e.read(type, result), part);
      e.write(result, e.select(e.with_constant(Op::Eq, first, 0), part, with_earlier));
    });
    // The slots are free again only once all have read.
    e.emit(Op::Barrier, Void);
  });
  return e.read(type, result);
}

}  // namespace

Value work_group_collective(Emitter& e, Collective collective, Value value) {
  const auto within_subgroup = [&](Collective::Kind kind) {
    return e.emit(Op::Collective, e.type_of(value), {value},
                  encode(Collective{kind, collective.combine, collective.is_half}));
  };
  const Value total = within_subgroup(Collective::Reduce);
  if (collective.kind == Collective::Reduce) return combine_totals(e, collective, total, subgroup_count(e));
  const Value subgroup = e.query(Query::SubgroupId);
  const Value before = combine_totals(e, collective, total, e.with_constant(Op::UMax, subgroup, 1));
  const Value own = within_subgroup(collective.kind);
  const Value with_before = apply(e, collective, before, own);
  return e.select(e.with_constant(Op::Eq, subgroup, 0), own, with_before);
}

Value work_group_broadcast(Emitter& e, Value value, const Values& local_id) {
  if (local_id.empty() || local_id.size() > 3) invalid("a local id has {} components", local_id.size());
  e.note({isa::Note::BroadcastId, isa::Scope::WorkGroup}, local_id);
  Value is_source = e.constant(Bool, 1);
  for (uint32_t dimension = 0; dimension < local_id.size(); ++dimension) {
    const Value own = local_id.size() == 1 ? local_linear_id(e) : e.query(Query::LocalId, dimension);
    is_source = e.binary(Op::And, is_source, e.binary(Op::Eq, own, e.resize(local_id[dimension], I64)));
  }
  const Pointer slot = scratch(e, "work-group broadcast", sizeof(uint64_t));
  e.when(is_source, [&] { e.write(slot, value); });
  e.emit(Op::Barrier, Void);
  const Value result = e.read(e.type_of(value), slot);
  e.emit(Op::Barrier, Void);
  return result;
}

/// The work-items share the elements out and copy them at once. Waiting for the event is a barrier.
void translate_async_copy(Emitter& e, const Instruction& instruction) {
  const bool is_subgroup = is_subgroup_scope(e, instruction, 0);
  const Type& type = e.type_of_id(instruction[1]).pointee();
  Pointer to = e.pointer(instruction[1]);
  Pointer from = e.pointer(instruction[2]);
  to.access.marks = from.access.marks = isa::Access::Async;
  const bool gathers = e.type_of_id(instruction[1]).space == Space::Local;
  const Value stride = e.integer(instruction[4], I64);
  const Value count = e.integer(instruction[3], I64);
  const Pointer event = e.new_variable(sizeof(uint64_t), alignof(uint64_t));
  e.write(event, e.i64(1));
  e.note({isa::Note::Copy, is_subgroup ? isa::Scope::Subgroup : isa::Scope::WorkGroup},
         {event.address, to.address, from.address, count, stride, e.scalar(instruction[5])});

  const Value first = is_subgroup ? e.query(Query::SubgroupLocalId) : local_linear_id(e);
  const Value step = is_subgroup ? subgroup_size(e) : work_group_size(e);
  e.loop(first, count, step, [&](Value index) {
    const Value strided = e.binary(Op::Mul, index, stride);
    Pointer target = e.element(to, gathers ? index : strided, type.size);
    target.origin = &type;
    copy_memory(e, target, e.element(from, gathers ? strided : index, type.size), e.i64(type.size),
                type.alignment);
  });
  e.define(instruction, {e.read(I64, event)});
}

void translate_wait(Emitter& e, const Instruction& instruction) {
  const bool is_subgroup = is_subgroup_scope(e, instruction, 0);
  e.note({isa::Note::Wait, is_subgroup ? isa::Scope::Subgroup : isa::Scope::WorkGroup},
         {e.pointer(instruction[2]).address, e.integer(instruction[1], I32)});
  e.emit(is_subgroup ? Op::SubgroupBarrier : Op::Barrier, Void);
}

}  // namespace lockstep::frontend::spirv
