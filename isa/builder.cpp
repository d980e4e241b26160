#include "isa/builder.hpp"

#include "isa/fold.hpp"

namespace lockstep::isa {

Value Builder::emit(Op op, Type type, std::vector<Value> operands, uint64_t immediate) {
  Instruction instruction{op, type, std::move(operands), immediate, {}, location};
  if (has_trait(op, Pure)) {
    if (const Value folded = fold(*this, instruction); folded != kNone) return folded;
  }
  return place(std::move(instruction));
}

Value Builder::place(Instruction instruction) {
  const Value value = function.add(std::move(instruction));
  function.blocks[block].push_back(value);
  return value;
}

Value Builder::binary(Op op, Value a, Value b) {
  return emit(op, is_comparison(op) ? Type::Bool : type_of(a), {a, b});
}

Value Builder::resize(Value a, Type to, bool is_signed) {
  if (type_of(a) == to) return a;
  if (bit_width(to) < bit_width(type_of(a))) return emit(Op::Trunc, to, {a});
  return emit(is_signed ? Op::SExt : Op::ZExt, to, {a});
}

Value Builder::reinterpret(Value a, Type to) {
  if (type_of(a) == to) return a;
  if (type_of(a) == Type::Ptr) return reinterpret(emit(Op::PtrToInt, Type::I64, {a}), to);
  if (to == Type::Ptr) return emit(Op::IntToPtr, to, {reinterpret(a, Type::I64)});
  return emit(Op::Bitcast, to, {a});
}

Value Builder::query(Query::Kind kind, uint32_t dimension) {
  return emit(Op::Query, Type::I64, {}, encode(Query{kind, dimension}));
}

Value Builder::variable(Extent extent) {
  const Value value = function.add(
      {.op = Op::Variable, .type = Type::Ptr, .immediate = encode(extent), .location = location});
  function.blocks[0].insert(function.blocks[0].begin(), value);
  return value;
}

Value Builder::load(Type type, Value pointer, Access access) {
  return emit(Op::Load, type, {pointer}, encode(access));
}

void Builder::store(Value pointer, Value value, Access access) {
  emit(Op::Store, Type::Void, {pointer, value}, encode(access));
}

void Builder::jump(BlockId target) { place({.op = Op::Jump, .blocks = {target}, .location = location}); }

void Builder::branch(Value condition, BlockId if_true, BlockId if_false) {
  if (if_true == if_false) return jump(if_true);
  place({.op = Op::Branch, .operands = {condition}, .blocks = {if_true, if_false}, .location = location});
}

}  // namespace lockstep::isa
