#include "emulator/check/instrument/shadows.hpp"

#include <algorithm>

namespace lockstep::check {
namespace {

using isa::Collective;

constexpr uint64_t kAllOnes = ~uint64_t{0};

Type mask_type(Type type) { return type == Type::Bool ? type : isa::integer_type(byte_size(type)); }

/// Nothing looks at a pointer's bits one by one.
Type phi_mask_type(Type type) { return type == Type::Ptr ? Type::Bool : mask_type(type); }

}  // namespace

Shadows::Shadows(Prober& b, bool checks_shuffles, const std::function<bool(const Instruction&)>& is_source)
    : b_(b),
      checks_shuffles_(checks_shuffles),
      is_doubtful_(b.function.values.size()),
      shadows_(b.function.values.size()),
      phis_(b.function.blocks.size()) {
  find_doubtful(is_source);
  isa::Function& function = b.function;
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    for (const Value phi : phis_of(function, block)) {
      if (!is_doubtful_[phi]) continue;
      const auto add = [&](Type type) {
        return function.add({Op::Phi, type,
                             std::vector<Value>(function[phi].operands.size(), function.constant(type, 0)), 0,
                             function[phi].blocks});
      };
      shadows_[phi] = {add(phi_mask_type(function[phi].type)), add(Type::I32)};
      phis_[block].push_back(phi);
    }
  }
}

void Shadows::find_doubtful(const std::function<bool(const Instruction&)>& is_source) {
  for (bool changed = true; changed;) {
    changed = false;
    for_each_instruction(b_.function, [&](Value value, const Instruction& instruction) {
      if (is_doubtful_[value]) return;
      const Op op = instruction.op;
      const bool inherits = !has_trait(op, isa::Memory) && op != Op::Host && op != Op::Observe;
      is_doubtful_[value] =
          op == Op::Note || (op == Op::Shuffle && checks_shuffles_) || is_source(instruction) ||
          (inherits && std::ranges::any_of(instruction.operands,
                                           [&](Value operand) -> bool { return is_doubtful_[operand]; }));
      changed |= is_doubtful_[value];
    });
  }
}

void Shadows::visit(Value value, const Instruction& instruction) {
  if (has_trait(instruction.op, isa::Terminator)) {
    for (const BlockId target : instruction.blocks) send_to_phis(target);
  } else if (is_doubtful_[value] && instruction.op == Op::Phi) {
    b_.keep(shadows_[value].mask);
    b_.keep(shadows_[value].origin);
  } else if (is_doubtful_[value]) {
    shadows_[value] = compute(instruction);
  }
}

void Shadows::send_to_phis(BlockId target) {
  for (const Value value : phis_[target]) {
    const Instruction& phi = b_.function[value];
    const size_t edge = std::ranges::find(phi.blocks, b_.visiting) - phi.blocks.begin();
    const Shadow sent = of(phi.operands[edge]);
    if (sent.is_defined()) continue;
    b_.function[shadows_[value].mask].operands[edge] = bits(sent, phi_mask_type(phi.type));
    b_.function[shadows_[value].origin].operands[edge] = sent.origin;
  }
}

void Shadows::finish() {
  for (const std::vector<Value>& phis : phis_) {
    for (const Value phi : phis)
      b_.function[shadows_[phi].mask].blocks = b_.function[shadows_[phi].origin].blocks =
          b_.function[phi].blocks;
  }
}

Value Shadows::any(Shadow shadow) {
  if (shadow.is_defined()) return b_.constant(Type::Bool, 0);
  return b_.type_of(shadow.mask) == Type::Bool ? shadow.mask : b_.with_constant(Op::Ne, shadow.mask, 0);
}

Value Shadows::bits(Shadow shadow, Type type) {
  if (type == Type::Bool) return any(shadow);
  return shadow.is_defined() ? b_.constant(mask_type(type), 0)
                             : b_.resize(shadow.mask, mask_type(type), /*is_signed=*/true);
}

Value Shadows::origin_of(Shadow a, Shadow b) {
  if (a.is_defined() || b.is_defined()) return a.is_defined() ? b.origin : a.origin;
  return b_.select(any(a), a.origin, b.origin);
}

Shadow Shadows::either(Shadow a, Shadow b) {
  if (a.is_defined() && b.is_defined()) return {};
  return {b_.binary(Op::Or, any(a), any(b)), origin_of(a, b)};
}

Shadow Shadows::compute(const Instruction& instruction) {
  const std::vector<Value>& operands = instruction.operands;
  if (instruction.op == Op::Note) return {b_.constant(Type::Bool, 1), b_.i32(origin(instruction.immediate))};
  if (instruction.op == Op::Shuffle) return shuffled(instruction);
  if (std::ranges::all_of(operands, [&](Value operand) { return of(operand).is_defined(); })) return {};
  const Shadow first = of(operands[0]);
  const auto first_bits = [&] { return bits(first, b_.type_of(operands[0])); };
  switch (instruction.op) {
    case Op::Result:
    case Op::Bitcast:
    case Op::FNeg:
    case Op::PtrToInt:
    case Op::IntToPtr: return first;
    case Op::Trunc:
    case Op::ZExt:
    case Op::SExt: return {b_.emit(instruction.op, instruction.type, {first_bits()}), first.origin};
    case Op::And:
    case Op::Or: return logical(instruction);
    case Op::Xor: return exclusive(instruction);
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return carried(instruction);
    case Op::Shl:
    case Op::LShr:
    case Op::AShr:
    case Op::RotateLeft: {
      const Shadow count = of(operands[1]);
      const Value moved = b_.binary(instruction.op, first_bits(), operands[1]);
      return {b_.binary(Op::Or, moved, bits(either(count, {}), instruction.type)), origin_of(count, first)};
    }
    case Op::Eq:
    case Op::Ne: return equality(instruction);
    case Op::Select: return selection(instruction);
    case Op::Ballot:
      return {b_.emit(Op::Ballot, Type::I64, {any(first)}, instruction.immediate),
              gather_origins(first, {Collective::Reduce})};
    case Op::Collective: {
      const Value origin = gather_origins(first, instruction.as<Collective>());
      return {b_.with_constant(Op::Ne, origin, 0), origin};
    }
    default: break;
  }
  Shadow result;
  for (const Value operand : operands) result = either(result, of(operand));
  return result;
}

/// A defined bit that settles an And or an Or hides the other operand's.
Shadow Shadows::logical(const Instruction& instruction) {
  const Value x = instruction.operands[0];
  const Value y = instruction.operands[1];
  const Value x_mask = bits(of(x), instruction.type);
  const Value y_mask = bits(of(y), instruction.type);
  const auto showing = [&](Value mask, Value other, Value other_mask) {
    if (instruction.op == Op::Xor) return mask;
    const Value lets_through = instruction.op == Op::And ? other : b_.with_constant(Op::Xor, other, kAllOnes);
    return b_.binary(Op::And, mask, b_.binary(Op::Or, lets_through, other_mask));
  };
  return {b_.binary(Op::Or, showing(x_mask, y, y_mask), showing(y_mask, x, x_mask)), origin_of(of(x), of(y))};
}

/// `x ^ ((x ^ y) & choice)` takes each bit from one or the other, and so does its mask.
Shadow Shadows::exclusive(const Instruction& instruction) {
  const isa::Function& function = b_.function;
  const auto each_way = [&](const Instruction& made, Op op) {
    using Pairs = std::vector<std::pair<Value, Value>>;
    return made.op != op ? Pairs{}
                         : Pairs{{made.operands[0], made.operands[1]}, {made.operands[1], made.operands[0]}};
  };
  for (const auto& [x, changes] : each_way(instruction, Op::Xor)) {
    for (const auto& [differences, choice] : each_way(function[changes], Op::And)) {
      for (const auto& [again, y] : each_way(function[differences], Op::Xor)) {
        if (again != x) continue;
        const Value x_mask = bits(of(x), instruction.type);
        const Value changed =
            b_.binary(Op::And, b_.binary(Op::Xor, x_mask, bits(of(y), instruction.type)), choice);
        return {b_.binary(Op::Or, b_.binary(Op::Xor, x_mask, changed), bits(of(choice), instruction.type)),
                origin_of(of(x), of(changes))};
      }
    }
  }
  return logical(instruction);
}

/// An undefined bit spoils those above it. A product with a defined zero is defined.
Shadow Shadows::carried(const Instruction& instruction) {
  const Value x = instruction.operands[0];
  const Value y = instruction.operands[1];
  const Type type = instruction.type;
  Value x_mask = bits(of(x), type);
  Value y_mask = bits(of(y), type);
  if (instruction.op == Op::Mul) {
    if (const auto factor = b_.function.constant_bits(y); factor && std::has_single_bit(*factor))
      return {b_.binary(Op::Mul, x_mask, y), of(x).origin};
    const auto unless_zero = [&](Value mask, Value other, Value other_mask) {
      return b_.select(b_.with_constant(Op::Eq, b_.binary(Op::Or, other, other_mask), 0),
                       b_.constant(type, 0), mask);
    };
    std::tie(x_mask, y_mask) = std::pair(unless_zero(x_mask, y, y_mask), unless_zero(y_mask, x, x_mask));
  }
  const Value mask = b_.binary(Op::Or, x_mask, y_mask);
  return {b_.binary(Op::Or, mask, b_.binary(Op::Sub, b_.constant(type, 0), mask)), origin_of(of(x), of(y))};
}

/// Defined bits that differ settle it.
Shadow Shadows::equality(const Instruction& instruction) {
  const Value x = instruction.operands[0];
  const Value y = instruction.operands[1];
  const Value mask = b_.binary(Op::Or, bits(of(x), b_.type_of(x)), bits(of(y), b_.type_of(y)));
  const Value may_be_equal = b_.binary(Op::Eq, b_.binary(Op::Or, x, mask), b_.binary(Op::Or, y, mask));
  return {b_.binary(Op::And, may_be_equal, b_.with_constant(Op::Ne, mask, 0)), origin_of(of(x), of(y))};
}

Shadow Shadows::selection(const Instruction& instruction) {
  const Value condition = instruction.operands[0];
  const Shadow x = of(instruction.operands[1]);
  const Shadow y = of(instruction.operands[2]);
  if (x.is_defined() && y.is_defined()) return of(condition);
  const Type type = phi_mask_type(instruction.type);
  const Shadow chosen{
      b_.select(condition, bits(x, type), bits(y, type)),
      x.is_defined() || y.is_defined() ? origin_of(x, y) : b_.select(condition, x.origin, y.origin)};
  return {b_.binary(Op::Or, chosen.mask, bits(of(condition), type)), origin_of(of(condition), chosen)};
}

/// A lane that takes no part is found by shuffling zeros, since it gives poison.
Shadow Shadows::shuffled(const Instruction& instruction) {
  const Value lane = instruction.operands[1];
  const auto shuffle = [&](Value value) { return b_.emit(Op::Shuffle, b_.type_of(value), {value, lane}); };
  const Value is_missing = b_.with_constant(Op::Ne, shuffle(b_.i32(0)), 0);
  Shadow spoilt = of(lane);
  if (checks_shuffles_) {
    const Value asked = b_.with_constant(Op::UMin, lane, kOriginLaneMask);
    spoilt =
        either(spoilt, {is_missing, b_.with_constant(Op::Or, asked, origin(b_.add_site({Site::Shuffle})))});
  }
  const Shadow sent = of(instruction.operands[0]);
  if (sent.is_defined()) return spoilt;
  const Value mask = bits(sent, instruction.type);
  const Shadow received{b_.select(is_missing, b_.constant(b_.type_of(mask), 0), shuffle(mask)),
                        b_.function.constant_bits(sent.origin) ? sent.origin : shuffle(sent.origin)};
  return {b_.binary(Op::Or, received.mask, bits(either(spoilt, {}), instruction.type)),
          origin_of(spoilt, received)};
}

/// The origin of one of the undefined values that go into a collective, or 0 if none is.
Value Shadows::gather_origins(Shadow shadow, Collective how) {
  return b_.emit(Op::Collective, Type::I32, {b_.select(any(shadow), shadow.origin, b_.i32(0))},
                 encode(Collective{how.kind, Op::UMax, 0, how.cluster}));
}

}  // namespace lockstep::check
