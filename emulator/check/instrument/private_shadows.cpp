#include "emulator/check/instrument/private_shadows.hpp"

namespace lockstep::check {
namespace {

constexpr Access kPrivate{.space = Space::Private};
constexpr uint32_t kMostStoresWithoutLoop = 64;

}  // namespace

bool PrivateShadows::covers(Value pointer) const {
  const Value root = pointers_.root_of(pointer);
  return root != kNone && b_.function[root].op == Op::Variable && !pointers_.usage_of(root).escapes;
}

Value PrivateShadows::twin_of(Value pointer) {
  return twins_.contains(pointer) ? twins_[pointer] : b_.constant(Type::Ptr, 0);
}

void PrivateShadows::visit(Value value, const Instruction& instruction) {
  if (instruction.type != Type::Ptr || !covers(value)) return;
  const std::vector<Value>& operands = instruction.operands;
  Value twin = kNone;
  if (instruction.op == Op::Variable) {
    twin = b_.variable(instruction.as<isa::Extent>());
    origins_[value] = b_.variable({4, 4});
  } else if (instruction.op == Op::Offset) {
    twin = b_.emit(Op::Offset, Type::Ptr, {twin_of(operands[0]), operands[1]});
  } else if (instruction.op == Op::Select) {
    twin = b_.select(operands[0], twin_of(operands[1]), twin_of(operands[2]));
  } else {
    twin = b_.emit(Op::Phi, Type::Ptr);
    phis_.push_back(value);
  }
  twins_[value] = twin;
}

void PrivateShadows::finish() {
  for (const Value phi : phis_) {
    Instruction& twin = b_.function[twins_[phi]];
    twin.blocks = b_.function[phi].blocks;
    for (const Value operand : b_.function[phi].operands) twin.operands.push_back(twin_of(operand));
  }
}

Shadow PrivateShadows::load(Value pointer, Type type) {
  return {b_.load(isa::integer_type(byte_size(type)), twin_of(pointer), kPrivate),
          b_.load(Type::I32, origins_[pointers_.root_of(pointer)])};
}

void PrivateShadows::store(Value pointer, Type type, Shadow shadow) {
  b_.store(twin_of(pointer), shadows_.bits(shadow, type), kPrivate);
  if (shadow.is_defined()) return;
  const Value origin = origins_[pointers_.root_of(pointer)];
  b_.store(origin, b_.select(shadows_.any(shadow), shadow.origin, b_.load(Type::I32, origin)));
}

void PrivateShadows::forget(Value variable, uint32_t site) {
  b_.store(origins_[variable], b_.i32(origin(site)));
  const auto [size, alignment] = b_.function[variable].as<isa::Extent>();
  const uint32_t piece = 1U << std::countr_zero(size | alignment | sizeof(uint32_t));
  const auto spoil = [&](Value offset) {
    b_.store(b_.emit(Op::Offset, Type::Ptr, {twin_of(variable), offset}),
             b_.constant(isa::integer_type(piece), ~uint64_t{0}), kPrivate);
  };
  if (size / piece <= kMostStoresWithoutLoop) {
    for (uint32_t offset = 0; offset < size; offset += piece) spoil(b_.i64(offset));
    return;
  }
  const Value counter = b_.variable({4, 4});
  b_.store(counter, b_.i32(0));
  const BlockId header = b_.new_block();
  const BlockId body = b_.new_block();
  const BlockId after = b_.new_block();
  b_.jump(header);
  b_.block = header;
  const Value index = b_.load(Type::I32, counter);
  b_.branch(b_.with_constant(Op::SLt, index, size / piece), body, after);
  b_.block = body;
  spoil(b_.with_constant(Op::Mul, b_.resize(index, Type::I64, /*is_signed=*/true), piece));
  b_.store(counter, b_.with_constant(Op::Add, index, 1));
  b_.jump(header);
  b_.block = after;
}

}  // namespace lockstep::check
