#include "frontend/spirv/work_item.hpp"

#include "frontend/spirv/bits.hpp"

namespace lockstep::frontend::spirv {
namespace {

using isa::Query;
using enum isa::Type;

Values each_dimension(Emitter& e, Query::Kind kind) {
  return {e.query(kind, 0), e.query(kind, 1), e.query(kind, 2)};
}

Value product(Emitter& e, Query::Kind kind) {
  const Values sizes = each_dimension(e, kind);
  return e.binary(Op::Mul, e.binary(Op::Mul, sizes[0], sizes[1]), sizes[2]);
}

Value linearize(Emitter& e, const Values& ids, Query::Kind sizes) {
  Value linear = ids[2];
  for (const uint32_t dimension : {1, 0}) {
    linear = e.binary(Op::Add, e.binary(Op::Mul, linear, e.query(sizes, dimension)), ids[dimension]);
  }
  return linear;
}

Value global_linear_id(Emitter& e) {
  Values ids = each_dimension(e, Query::GlobalId);
  for (uint32_t dimension = 0; dimension < ids.size(); ++dimension) {
    ids[dimension] = e.binary(Op::Sub, ids[dimension], e.query(Query::GlobalOffset, dimension));
  }
  return linearize(e, ids, Query::GlobalSize);
}

Value count_subgroups(Emitter& e, Value work_items) {
  const Value size = e.query(Query::SubgroupSize);
  return e.binary(Op::UDiv, e.binary(Op::Add, work_items, e.with_constant(Op::Sub, size, 1)), size);
}

Values lanes_between(Emitter& e, Value first, Value end) {
  return mask_words(e, combine(e, Op::Xor, lanes_below(e, first), lanes_below(e, end)));
}

Values built_in(Emitter& e, spv::BuiltIn kind) {
  const auto lane = [&](uint64_t addend) {
    return e.with_constant(Op::Add, e.query(Query::SubgroupLocalId), addend);
  };
  switch (kind) {
    using enum spv::BuiltIn;
    case GlobalInvocationId: return each_dimension(e, Query::GlobalId);
    case LocalInvocationId: return each_dimension(e, Query::LocalId);
    case WorkgroupId: return each_dimension(e, Query::GroupId);
    case GlobalSize: return each_dimension(e, Query::GlobalSize);
    case WorkgroupSize: return each_dimension(e, Query::LocalSize);
    case EnqueuedWorkgroupSize: return each_dimension(e, Query::EnqueuedLocalSize);
    case NumWorkgroups: return each_dimension(e, Query::GroupCount);
    case GlobalOffset: return each_dimension(e, Query::GlobalOffset);
    case DeviceIndex: return {e.i64(0)};
    case WorkDim: return {e.query(Query::WorkDimensions)};
    case GlobalLinearId: return {global_linear_id(e)};
    case LocalInvocationIndex: return {local_linear_id(e)};
    // In a shader, even a partial subgroup has the full size.
    case SubgroupSize: return {e.unit.module.is_shader ? e.query(Query::SubgroupSize) : subgroup_size(e)};
    case SubgroupMaxSize: return {e.query(Query::SubgroupSize)};
    case NumSubgroups: return {subgroup_count(e)};
    case NumEnqueuedSubgroups: return {count_subgroups(e, product(e, Query::EnqueuedLocalSize))};
    case SubgroupId: return {e.query(Query::SubgroupId)};
    case SubgroupLocalInvocationId: return {lane(0)};
    case SubgroupEqMask: return lanes_between(e, lane(0), lane(1));
    case SubgroupGeMask: return lanes_between(e, lane(0), e.query(Query::SubgroupSize));
    case SubgroupGtMask: return lanes_between(e, lane(1), e.query(Query::SubgroupSize));
    case SubgroupLeMask: return mask_words(e, lanes_below(e, lane(1)));
    case SubgroupLtMask: return mask_words(e, lanes_below(e, lane(0)));
    default: unsupported("SPIR-V built-in variable {}", static_cast<uint32_t>(kind));
  }
}

}  // namespace

Values read_built_in(Emitter& e, Id variable) {
  const uint32_t kind = *e.unit.module.decoration_value(variable, spv::Decoration::BuiltIn);
  const Type& type = e.type_of_id(variable).pointee();
  Values scalars = built_in(e, static_cast<spv::BuiltIn>(kind));
  if (type.component().kind != Type::Int || type.scalar_count != scalars.size()) {
    invalid("built-in variable %{} has a wrong type", variable);
  }
  for (Value& scalar : scalars) scalar = e.resize(scalar, type.component().scalar);
  return scalars;
}

Value local_linear_id(Emitter& e) {
  return linearize(e, each_dimension(e, Query::LocalId), Query::LocalSize);
}

Value work_group_size(Emitter& e) { return product(e, Query::LocalSize); }

Value subgroup_count(Emitter& e) { return count_subgroups(e, work_group_size(e)); }

Value subgroup_size(Emitter& e) {
  const Value full = e.query(Query::SubgroupSize);
  const Value before = e.binary(Op::Mul, e.query(Query::SubgroupId), full);
  return e.binary(Op::UMin, full, e.binary(Op::Sub, work_group_size(e), before));
}

LaneMask lanes_below(Emitter& e, Value end) {
  const Value high_lanes = e.with_constant(Op::Sub, e.with_constant(Op::UMax, end, 64), 64);
  return {low_bits(e, end), low_bits(e, high_lanes)};
}

LaneMask combine(Emitter& e, Op op, LaneMask a, LaneMask b) {
  return {e.binary(op, a[0], b[0]), e.binary(op, a[1], b[1])};
}

Values mask_words(Emitter& e, LaneMask mask) { return repack(e, {mask[0], mask[1]}, I32); }

LaneMask mask_of(Emitter& e, Id words) {
  const Values halves = repack(e, e.values(words), I64);
  if (halves.size() != 2) invalid("%{} is used as a ballot but does not have 128 bits", words);
  return {halves[0], halves[1]};
}

}  // namespace lockstep::frontend::spirv
