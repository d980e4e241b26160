#include "isa/lowering/steps.hpp"

namespace lockstep::isa {
namespace {

Value unchecked_access(Builder& b, Op op, Type type, std::vector<Value> operands) {
  operands.insert(operands.begin() + 1, b.i64(INT64_MAX));
  return b.emit(
      op, type, std::move(operands),
      encode(Access{.space = Space::Private, .proved = true, .allocation = input::ControlMemory + 1}));
}

Value control_memory(Builder& b) { return b.emit(Op::Input, Type::I64, {}, input::ControlMemory); }

}  // namespace

Value Lowering::input(Builder& b, uint32_t index, Type type) const {
  const auto known = target.value_of(index);
  return known ? b.constant(type, *known) : b.emit(Op::Input, type, {}, index);
}

Value read_unchecked(Builder& b, Type type, Value base, Value offset) {
  if (type == Type::Bool)
    return b.with_constant(Op::Ne, unchecked_access(b, Op::Read, kStoredBool, {base, offset}), 0);
  return unchecked_access(b, Op::Read, type, {base, offset});
}

void write_unchecked(Builder& b, Value base, Value offset, Value value) {
  if (b.type_of(value) == Type::Bool) value = b.resize(value, kStoredBool);
  unchecked_access(b, Op::Write, Type::Void, {base, offset, value});
}

Value read_control(Builder& b, uint32_t word) {
  return read_unchecked(b, Type::I64, control_memory(b), b.i64(sizeof(uint64_t) * word));
}

void write_control(Builder& b, uint32_t word, Value value) {
  write_unchecked(b, control_memory(b), b.i64(sizeof(uint64_t) * word), value);
}

Value lane_index(Builder& b, unsigned width) {
  return width == 1 ? b.i32(0) : b.emit(Op::LaneIndex, Type::I32);
}

Value lane_offset(Builder& b, unsigned width, uint64_t stride) {
  return b.with_constant(Op::Mul, b.resize(lane_index(b, width), Type::I64), stride);
}

}  // namespace lockstep::isa
