#include "isa/analysis/shape_rules.hpp"

#include <algorithm>
#include <bit>

// Sums and multiples keep a stride whatever it is. The other rules need the lane's number to stand in a field
// of bits of its own, and shorten the run until the operation cannot carry into that field or out of it.

namespace lockstep::isa {
namespace {

uint32_t zero_bits(uint64_t bits) { return std::countr_zero(bits); }

/// A value whose lane number fills a field of bits, with zeros below, so that it carries into nothing.
struct Field {
  uint32_t low = 0;
  uint32_t length = 0;
};

Field field_of(const Shape& shape, Type type) {
  if (shape.stride <= 0 || !std::has_single_bit(static_cast<uint64_t>(shape.stride))) return {};
  const uint32_t low = zero_bits(shape.stride);
  // The sign bit is kept out of it.
  const uint32_t top = std::min({shape.aligned_bits, low + zero_bits(shape.run), bit_width(type) - 1});
  return {low, top > low ? top - low : 0};
}

/// The longest run in which the field stays below bit `top`.
uint32_t run_below(Field field, uint32_t top) {
  return top > field.low ? 1U << std::min(field.length, top - field.low) : 1;
}

Shape masked(const Shape& x, Field field, uint64_t mask) {
  const uint64_t lane_bits = mask >> field.low;
  const bool keeps_lane = (lane_bits & 1) != 0;
  Shape shape = x.within(run_below(field, field.low + zero_bits(keeps_lane ? ~lane_bits : lane_bits)));
  shape.aligned_bits = std::max(shape.aligned_bits, zero_bits(mask));
  if (!keeps_lane) shape.stride = 0;
  return shape;
}

Shape shifted_right(const Shape& x, Field field, uint32_t count) {
  const bool keeps_lane = count <= field.low;
  Shape shape = x.within(keeps_lane ? 1U << field.length : run_below(field, count));
  shape.stride = keeps_lane ? shape.stride >> count : 0;
  shape.aligned_bits -= std::min(shape.aligned_bits, count);
  return shape;
}

/// For an operation with one operand that rises along its runs.
Shape strided_shape(Op op, Type type, const Shape& x, const Shape& y, std::optional<uint64_t> constant) {
  const Field field = field_of(x, type);
  if (is_extension(op)) {
    const uint64_t span = static_cast<uint64_t>(x.stride) * (x.run - 1);
    const bool cannot_wrap =
        x.stride > 0 && std::bit_width(span) <= std::min(x.aligned_bits, bit_width(type) - 1);
    return cannot_wrap ? x : x.within(1U << field.length);
  }
  if (y.stride != 0) return {};
  const uint32_t run = std::min(y.run, run_below(field, y.aligned_bits));
  switch (op) {
    case Op::And: return constant ? masked(x, field, *constant) : Shape{};
    case Op::LShr:
    case Op::AShr: return constant ? shifted_right(x, field, *constant % bit_width(type)) : Shape{};
    case Op::Or:
    case Op::Xor:
    case Op::URem: {
      Shape shape = x.within(run);
      shape.aligned_bits = std::min(shape.aligned_bits, y.aligned_bits);
      return shape;
    }
    case Op::UDiv:
    case Op::ULt:
    case Op::SLt: return {run};
    default: return {};
  }
}

}  // namespace

Shape Shape::within(uint32_t limit) const {
  if (run <= limit) return *this;
  return {limit, limit == 1 ? 0 : stride,
          std::min(aligned_bits, zero_bits(static_cast<uint64_t>(stride) * limit))};
}

Shape arithmetic_shape(const Function& function, const Instruction& instruction,
                       std::span<const Shape> operands) {
  const Op op = instruction.op;
  const Type from = function[instruction.operands[0]].type;
  const uint32_t run = std::ranges::min(operands, {}, &Shape::run).run;
  const Shape x = operands[0].within(run);
  const Shape y = operands.size() > 1 ? operands[1].within(run) : Shape{run};
  const Shape z = operands.size() > 2 ? operands[2].within(run) : Shape{run};
  const auto constant = function.constant_bits(instruction.operands.back());
  const auto rising = [&](uint64_t stride, uint32_t aligned_bits) {
    return Shape{run, to_signed(stride, instruction.type), std::min(aligned_bits, 64U)};
  };
  const auto x_stride = static_cast<uint64_t>(x.stride);

  switch (op) {
    case Op::Add: return rising(x_stride + y.stride, std::min(x.aligned_bits, y.aligned_bits));
    case Op::Sub: return rising(x_stride - y.stride, std::min(x.aligned_bits, y.aligned_bits));
    case Op::Trunc: return rising(x_stride, x.aligned_bits);
    case Op::Mul:
      if (constant || (x.stride == 0 && y.stride == 0)) {
        return rising(x_stride * constant.value_or(0), x.aligned_bits + y.aligned_bits);
      }
      return {1, 0, std::min(x.within(1).aligned_bits + y.within(1).aligned_bits, 64U)};
    default: break;
  }
  if (x.stride == 0 && y.stride == 0 && z.stride == 0) {
    switch (op) {
      case Op::ZExt:
      case Op::SExt:
      case Op::Shl: return x;
      case Op::And: return {run, 0, std::max(x.aligned_bits, y.aligned_bits)};
      case Op::Or:
      case Op::Xor: return {run, 0, std::min(x.aligned_bits, y.aligned_bits)};
      case Op::Select: return {run, 0, std::min(y.aligned_bits, z.aligned_bits)};
      default: return {run};
    }
  }
  // y <= x is the opposite of x < y.
  if (op == Op::ULe || op == Op::SLe) return strided_shape(Op::ULt, from, y, x, std::nullopt);
  if (x.stride == 0 && has_trait(op, Commutative)) return strided_shape(op, from, y, x, std::nullopt);
  return strided_shape(op, from, x, y, constant);
}

}  // namespace lockstep::isa
