#include "frontend/spirv/composite.hpp"

#include <algorithm>

#include "frontend/spirv/newer.hpp"

namespace lockstep::frontend::spirv {
namespace {

/// The part of a composite that a list of literal indices leads to.
Type::Member follow(const Type& type, Words indices) {
  Type::Member part{.type = &type};
  for (const uint32_t index : indices) {
    const Type::Member inner = part.type->member(index);
    part = {.type = inner.type, .first_scalar = part.first_scalar + inner.first_scalar};
  }
  return part;
}

Values extract(Emitter& e, const Instruction& instruction) {
  const Type::Member part = follow(e.type_of_id(instruction[0]), instruction.from(1));
  const auto first = e.values(instruction[0]).begin() + part.first_scalar;
  return {first, first + part.type->scalar_count};
}

Values insert(Emitter& e, const Instruction& instruction) {
  const Type::Member part = follow(e.type_of_id(instruction[1]), instruction.from(2));
  Values whole = e.values(instruction[1]);
  std::ranges::copy(e.values(instruction[0], part.type->scalar_count), whole.begin() + part.first_scalar);
  return whole;
}

Values shuffle(Emitter& e, const Instruction& instruction) {
  const Values choices = concatenate(e, instruction.first(2));
  Values result;
  for (const uint32_t index : instruction.from(2)) {
    result.push_back(index < choices.size() ? choices[index] : e.constant(e.result_scalar(instruction), 0));
  }
  return result;
}

Values insert_dynamic(Emitter& e, const Instruction& instruction) {
  Values whole = e.values(instruction[0]);
  for (size_t index = 0; index < whole.size(); ++index) {
    const Value is_chosen = e.with_constant(Op::Eq, e.scalar(instruction[2]), index);
    whole[index] = e.select(is_chosen, e.scalar(instruction[1]), whole[index]);
  }
  return whole;
}

}  // namespace

Values concatenate(Emitter& e, Words ids) {
  Values all;
  for (const Id id : ids) {
    const Values& part = e.values(id);
    e.unit.charge(part.size() / 4);
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

Value pick(Emitter& e, const Values& choices, Value index) {
  if (choices.empty()) invalid("a component is taken from something that has none");
  if (const auto known = e.function.constant_bits(index))
    return choices[std::min<uint64_t>(*known, choices.size() - 1)];
  Value result = choices.back();
  for (size_t choice = choices.size() - 1; choice-- > 0;) {
    result = e.select(e.with_constant(Op::Eq, index, choice), choices[choice], result);
  }
  return result;
}

bool translate_composite(Emitter& e, const Instruction& instruction) {
  Values result;
  // Nothing is reassociated here, so a fence has only to keep a product from being fused.
  switch (instruction.op == newer::OpArithmeticFence ? OpCopyObject : instruction.op) {
    case OpUndef:
      for (const isa::Type type : e.result_type(instruction).scalar_types())
        result.push_back(e.constant(type, 0));
      break;
    case OpFPGARegINTEL:
    case OpCopyObject:
    case OpCopyLogical: result = e.values(instruction[0]); break;
    case OpCompositeConstruct: result = concatenate(e, instruction.operands); break;
    case OpCompositeExtract: result = extract(e, instruction); break;
    case OpCompositeInsert: result = insert(e, instruction); break;
    case OpVectorShuffle: result = shuffle(e, instruction); break;
    case OpVectorExtractDynamic:
      result = {pick(e, e.values(instruction[0]), e.scalar(instruction[1]))};
      break;
    case OpVectorInsertDynamic: result = insert_dynamic(e, instruction); break;
    default: return false;
  }
  e.define(instruction, std::move(result));
  return true;
}

}  // namespace lockstep::frontend::spirv
