#include <bit>

#include "frontend/spirv/bits.hpp"
#include "frontend/spirv/emitter.hpp"
#include "frontend/spirv/work_group.hpp"
#include "frontend/spirv/work_item.hpp"

// Subgroup and work-group instructions, in terms of ballots, shuffles and collectives.

namespace lockstep::frontend::spirv {
namespace {

using isa::Collective;
using isa::Query;
using enum isa::Type;

Value lane(Emitter& e) { return e.resize(e.query(Query::SubgroupLocalId), I32); }
Value full_size(Emitter& e) { return e.resize(e.query(Query::SubgroupSize), I32); }

LaneMask ballot(Emitter& e, Value predicate) {
  return {e.emit(Op::Ballot, I64, {predicate}, 0), e.emit(Op::Ballot, I64, {predicate}, 1)};
}

Value any_lane(Emitter& e, Value predicate) {
  const LaneMask mask = ballot(e, predicate);
  return e.with_constant(Op::Ne, e.binary(Op::Or, mask[0], mask[1]), 0);
}

Value all_lanes(Emitter& e, Value predicate) { return e.logical_not(any_lane(e, e.logical_not(predicate))); }

Value lowest_lane(Emitter& e, LaneMask mask) {
  const Value low = trailing_zeros(e, mask[0]);
  const Value high = e.with_constant(Op::Add, trailing_zeros(e, mask[1]), 64);
  return e.resize(e.select(e.with_constant(Op::Ne, mask[0], 0), low, high), I32);
}

Value highest_lane(Emitter& e, LaneMask mask) {
  const Value low = e.with_constant(Op::Add, e.unary(Op::LeadingZeros, mask[0]), 64);
  const Value high = e.unary(Op::LeadingZeros, mask[1]);
  return e.resize(e.binary(Op::Sub, e.i64(127), e.select(e.with_constant(Op::Ne, mask[1], 0), high, low)),
                  I32);
}

Value first_active_lane(Emitter& e) { return lowest_lane(e, ballot(e, e.constant(Bool, 1))); }

Value has_lane(Emitter& e, LaneMask mask, Value number) {
  const Value half = e.select(e.with_constant(Op::ULt, number, 64), mask[0], mask[1]);
  return e.with_constant(Op::Ne, e.with_constant(Op::And, e.binary(Op::LShr, half, e.resize(number, I64)), 1),
                         0);
}

/// A ballot without the bits of lanes that no subgroup has.
LaneMask significant_lanes(Emitter& e, Id words) {
  return combine(e, Op::And, mask_of(e, words), lanes_below(e, e.query(Query::SubgroupSize)));
}

Value count_lanes(Emitter& e, const Instruction& instruction) {
  const auto operation = static_cast<spv::GroupOperation>(instruction[1]);
  const Value end = operation == spv::GroupOperation::Reduce
                        ? e.query(Query::SubgroupSize)
                        : e.with_constant(Op::Add, e.query(Query::SubgroupLocalId),
                                          operation == spv::GroupOperation::InclusiveScan ? 1 : 0);
  const LaneMask mask = combine(e, Op::And, mask_of(e, instruction[2]), lanes_below(e, end));
  const Value low = e.unary(Op::PopCount, mask[0]);
  return e.binary(Op::Add, low, e.unary(Op::PopCount, mask[1]));
}

/// The ISA moves only numbers between lanes.
Value as_number(Emitter& e, Value value, const std::function<Value(Value)>& operation) {
  const isa::Type type = e.type_of(value);
  if (type == Bool) return e.with_constant(Op::Ne, operation(e.resize(value, I32)), 0);
  return type == Ptr ? e.reinterpret(operation(bits_of(e, value)), Ptr) : operation(value);
}

Value shuffle(Emitter& e, Value value, Value source) {
  return as_number(e, value,
                   [&](Value number) { return e.emit(Op::Shuffle, e.type_of(number), {number, source}); });
}

Value all_equal(Emitter& e, Id id) {
  const Value first = first_active_lane(e);
  const bool is_float = e.type_of_id(id).component().kind == Type::Float;
  Value is_equal = e.constant(Bool, 1);
  for (const Value component : e.values(id)) {
    const Value own = is_float ? e.from_half(component) : e.resize(component, I64);
    is_equal =
        e.binary(Op::And, is_equal, e.binary(is_float ? Op::FEq : Op::Eq, own, shuffle(e, own, first)));
  }
  return all_lanes(e, is_equal);
}

/// The lane `distance` further on, counting round within aligned groups of `size` lanes.
Value rotated_lane(Emitter& e, Value distance, Value size) {
  const Value changes = e.binary(Op::Xor, lane(e), e.binary(Op::Add, lane(e), distance));
  return e.binary(Op::Xor, lane(e), e.binary(Op::And, changes, e.with_constant(Op::Sub, size, 1)));
}

/// The lane to read from, for the instructions whose operands are a scope, a value and perhaps a number.
std::optional<Value> source_lane(Emitter& e, const Instruction& instruction) {
  const auto number = [&] { return e.integer(instruction[2], I32); };
  const auto relative = [&](Op op) {
    const Value own = lane(e);
    return e.binary(op, own, number());
  };
  switch (instruction.op) {
    case OpGroupNonUniformBroadcastFirst: return first_active_lane(e);
    case OpGroupNonUniformBroadcast:
    case OpGroupNonUniformShuffle: return number();
    case OpGroupNonUniformShuffleXor: return relative(Op::Xor);
    case OpGroupNonUniformShuffleUp: return relative(Op::Sub);
    case OpGroupNonUniformShuffleDown: return relative(Op::Add);
    case OpGroupNonUniformQuadBroadcast:
      return e.binary(Op::Or, e.with_constant(Op::And, lane(e), ~3U), number());
    case OpGroupNonUniformQuadSwap: return e.binary(Op::Xor, lane(e), e.with_constant(Op::Add, number(), 1));
    case OpGroupNonUniformRotateKHR:
      return rotated_lane(e, number(),
                          instruction.size() > 3 ? e.integer(instruction[3], I32) : full_size(e));
    default: return std::nullopt;
  }
}

/// The answer, for the instructions that give one bool or integer about the subgroup.
std::optional<Value> subgroup_answer(Emitter& e, const Instruction& instruction) {
  switch (instruction.op) {
    case OpGroupNonUniformElect: return e.binary(Op::Eq, first_active_lane(e), lane(e));
    case OpGroupNonUniformAny: return any_lane(e, e.scalar(instruction[1]));
    case OpGroupNonUniformAll: return all_lanes(e, e.scalar(instruction[1]));
    case OpGroupNonUniformAllEqual: return all_equal(e, instruction[1]);
    case OpGroupNonUniformInverseBallot: return has_lane(e, mask_of(e, instruction[1]), lane(e));
    case OpGroupNonUniformBallotBitExtract:
      return has_lane(e, mask_of(e, instruction[1]), e.integer(instruction[2], I32));
    case OpGroupNonUniformBallotBitCount: return count_lanes(e, instruction);
    case OpGroupNonUniformBallotFindLSB: return lowest_lane(e, significant_lanes(e, instruction[1]));
    case OpGroupNonUniformBallotFindMSB: return highest_lane(e, significant_lanes(e, instruction[1]));
    default: return std::nullopt;
  }
}

std::optional<Op> combining_operation(spv::Op op) {
  switch (op) {
      // clang-format off
    case OpGroupIAdd: case OpGroupNonUniformIAdd: return Op::Add;
    case OpGroupFAdd: case OpGroupNonUniformFAdd: return Op::FAdd;
    case OpGroupIMulKHR: case OpGroupNonUniformIMul: return Op::Mul;
    case OpGroupFMulKHR: case OpGroupNonUniformFMul: return Op::FMul;
    case OpGroupSMin: case OpGroupNonUniformSMin: return Op::SMin;
    case OpGroupUMin: case OpGroupNonUniformUMin: return Op::UMin;
    case OpGroupFMin: case OpGroupNonUniformFMin: return Op::FMin;
    case OpGroupSMax: case OpGroupNonUniformSMax: return Op::SMax;
    case OpGroupUMax: case OpGroupNonUniformUMax: return Op::UMax;
    case OpGroupFMax: case OpGroupNonUniformFMax: return Op::FMax;
    case OpGroupBitwiseAndKHR: case OpGroupNonUniformBitwiseAnd:
    case OpGroupLogicalAndKHR: case OpGroupNonUniformLogicalAnd: return Op::And;
    case OpGroupBitwiseOrKHR: case OpGroupNonUniformBitwiseOr:
    case OpGroupLogicalOrKHR: case OpGroupNonUniformLogicalOr: return Op::Or;
    case OpGroupBitwiseXorKHR: case OpGroupNonUniformBitwiseXor:
    case OpGroupLogicalXorKHR: case OpGroupNonUniformLogicalXor: return Op::Xor;
      // clang-format on
    default: return std::nullopt;
  }
}

Collective describe_collective(Emitter& e, const Instruction& instruction, Op combine) {
  switch (static_cast<spv::GroupOperation>(instruction[1])) {
    case spv::GroupOperation::Reduce: return {Collective::Reduce, combine};
    case spv::GroupOperation::InclusiveScan: return {Collective::InclusiveScan, combine};
    case spv::GroupOperation::ExclusiveScan: return {Collective::ExclusiveScan, combine};
    case spv::GroupOperation::ClusteredReduce: break;
    default: unsupported("SPIR-V group operation {}", instruction[1]);
  }
  // OpenCL C asks for a constant too, but without optimisation one may arrive through a variable.
  const uint64_t cluster = e.unit.integer(instruction[3]).value_or(0);
  return {
      Collective::Reduce, combine, 0,
      static_cast<uint32_t>(std::has_single_bit(cluster) ? std::min<uint64_t>(cluster, isa::kMaxLanes) : 0)};
}

Value subgroup_collective(Emitter& e, const Instruction& instruction, Collective collective, Value value) {
  const auto emit = [&] { return e.emit(Op::Collective, e.type_of(value), {value}, encode(collective)); };
  Value result = emit();
  const bool is_clustered =
      static_cast<spv::GroupOperation>(instruction[1]) == spv::GroupOperation::ClusteredReduce;
  if (!is_clustered || collective.cluster != 0) return result;
  // All but one of these fold away once the size is known.
  const Value size = e.integer(instruction[3], I32);
  for (collective.cluster = 1; collective.cluster < isa::kMaxLanes; collective.cluster *= 2) {
    const Value is_chosen = e.with_constant(Op::Eq, size, collective.cluster);
    result = e.select(is_chosen, emit(), result);
  }
  return result;
}

void translate_collective(Emitter& e, const Instruction& instruction, Op combine) {
  Collective collective = describe_collective(e, instruction, combine);
  const bool is_subgroup = is_subgroup_scope(e, instruction, 0);
  const Type& type = e.result_type(instruction).component();
  collective.is_half = type.kind == Type::Float && type.scalar == I16 ? 1 : 0;
  const auto run = [&](Value number) {
    return is_subgroup ? subgroup_collective(e, instruction, collective, number)
                       : work_group_collective(e, collective, number);
  };
  e.define_each(instruction, instruction.first(3).last(1), [&](const Values& x) {
    return collective.is_half != 0 ? e.to_half_if(I16, run(e.from_half(x[0]))) : as_number(e, x[0], run);
  });
}

Value vote(Emitter& e, const Instruction& instruction) {
  const bool is_all = instruction.op == OpGroupAll;
  const Value predicate = e.scalar(instruction[1]);
  if (is_subgroup_scope(e, instruction, 0)) return is_all ? all_lanes(e, predicate) : any_lane(e, predicate);
  return as_number(e, predicate, [&](Value number) {
    return work_group_collective(e, {Collective::Reduce, is_all ? Op::And : Op::Or}, number);
  });
}

void define_shuffle(Emitter& e, const Instruction& instruction, size_t operand, Value source) {
  e.define_each(instruction, instruction.first(operand + 1).last(1),
                [&](const Values& x) { return shuffle(e, x[0], source); });
}

void translate_broadcast(Emitter& e, const Instruction& instruction) {
  if (is_subgroup_scope(e, instruction, 0))
    return define_shuffle(e, instruction, 1, e.integer(instruction[2], I32));
  e.define_each(instruction, instruction.first(2).last(1),
                [&](const Values& x) { return work_group_broadcast(e, x[0], e.values(instruction[2])); });
}

/// Intel's relative shuffles read from two values laid end to end, the own lane being in the first or the
/// second.
void translate_two_value_shuffle(Emitter& e, const Instruction& instruction) {
  const Value size = full_size(e);
  const Value distance = e.integer(instruction[2], I32);
  const Value index = instruction.op == OpSubgroupShuffleDownINTEL
                          ? e.binary(Op::Add, lane(e), distance)
                          : e.binary(Op::Sub, e.binary(Op::Add, lane(e), size), distance);
  const Value is_in_first = e.binary(Op::ULt, index, size);
  const Value source = e.select(is_in_first, index, e.binary(Op::Sub, index, size));
  e.define_each(instruction, instruction.first(2), [&](const Values& x) {
    const Value first = shuffle(e, x[0], source);
    return e.select(is_in_first, first, shuffle(e, x[1], source));
  });
}

/// Where a lane's component number `index` lies in a block.
Pointer block_element(Emitter& e, Id block, size_t index, isa::Type type) {
  const Value row = e.with_constant(Op::Mul, e.query(Query::SubgroupSize), index);
  return e.element(e.pointer(block), e.binary(Op::Add, row, e.query(Query::SubgroupLocalId)),
                   byte_size(type));
}

void translate_block_read(Emitter& e, const Instruction& instruction) {
  Values result;
  for (const isa::Type type : e.result_type(instruction).scalar_types()) {
    result.push_back(e.read(type, block_element(e, instruction[0], result.size(), type)));
  }
  e.define(instruction, result);
}

void translate_block_write(Emitter& e, const Instruction& instruction) {
  size_t index = 0;
  for (const Value value : e.values(instruction[1])) {
    e.write(block_element(e, instruction[0], index++, e.type_of(value)), value);
  }
}

bool translate_subgroup_only(Emitter& e, const Instruction& instruction) {
  if (const std::optional<Value> source = source_lane(e, instruction)) {
    define_shuffle(e, instruction, 1, *source);
  } else if (const std::optional<Value> answer = subgroup_answer(e, instruction)) {
    e.define(instruction, {e.resize(*answer, e.result_scalar(instruction))});
  } else if (instruction.op == OpGroupNonUniformBallot) {
    e.define(instruction, mask_words(e, ballot(e, e.scalar(instruction[1]))));
  } else {
    return false;
  }
  if (!is_subgroup_scope(e, instruction, 0)) unsupported("{} with Workgroup scope", instruction.name());
  return true;
}

/// Notes what the instruction demands of the subgroup that runs it.
void note_demands(Emitter& e, const Instruction& instruction) {
  using isa::Note;
  const spv::Op op = instruction.op;
  const bool is_uniform =
      (op >= OpGroupAll && op <= OpGroupSMax) || (op >= OpGroupIMulKHR && op <= OpGroupLogicalXorKHR);
  if ((is_uniform && is_subgroup_scope(e, instruction, 0)) || op == OpSubgroupBlockReadINTEL ||
      op == OpSubgroupBlockWriteINTEL)
    e.note({Note::Converged});
  if ((op == OpGroupBroadcast || op == OpGroupNonUniformBroadcast || op == OpGroupNonUniformRotateKHR) &&
      is_subgroup_scope(e, instruction, 0))
    e.note({Note::BroadcastId, isa::Scope::Subgroup}, {e.integer(instruction[2], I32)});
  const bool is_clustered =
      op == OpGroupNonUniformRotateKHR
          ? instruction.size() > 3
          : combining_operation(op) &&
                static_cast<spv::GroupOperation>(instruction[1]) == spv::GroupOperation::ClusteredReduce;
  if (is_clustered) e.note({Note::Cluster}, {e.integer(instruction[3], I32)});
}

}  // namespace

bool translate_group(Emitter& e, const Instruction& instruction) {
  note_demands(e, instruction);
  if (const std::optional<Op> combine = combining_operation(instruction.op)) {
    translate_collective(e, instruction, *combine);
    return true;
  }
  switch (instruction.op) {
    case OpGroupAny:
    case OpGroupAll: e.define(instruction, {vote(e, instruction)}); break;
    case OpGroupBroadcast: translate_broadcast(e, instruction); break;
    case OpGroupAsyncCopy: translate_async_copy(e, instruction); break;
    case OpGroupWaitEvents: translate_wait(e, instruction); break;
    case OpSubgroupBallotKHR:
      e.define(instruction, mask_words(e, ballot(e, e.scalar(instruction[0]))));
      break;
    case OpSubgroupAnyKHR: e.define(instruction, {any_lane(e, e.scalar(instruction[0]))}); break;
    case OpSubgroupAllKHR: e.define(instruction, {all_lanes(e, e.scalar(instruction[0]))}); break;
    case OpSubgroupAllEqualKHR: e.define(instruction, {all_equal(e, instruction[0])}); break;
    case OpSubgroupFirstInvocationKHR: define_shuffle(e, instruction, 0, first_active_lane(e)); break;
    case OpSubgroupReadInvocationKHR:
    case OpSubgroupShuffleINTEL: define_shuffle(e, instruction, 0, e.integer(instruction[1], I32)); break;
    case OpSubgroupShuffleXorINTEL:
      define_shuffle(e, instruction, 0, e.binary(Op::Xor, lane(e), e.integer(instruction[1], I32)));
      break;
    case OpSubgroupShuffleDownINTEL:
    case OpSubgroupShuffleUpINTEL: translate_two_value_shuffle(e, instruction); break;
    case OpSubgroupBlockReadINTEL: translate_block_read(e, instruction); break;
    case OpSubgroupBlockWriteINTEL: translate_block_write(e, instruction); break;
    default: return translate_subgroup_only(e, instruction);
  }
  return true;
}

}  // namespace lockstep::frontend::spirv
