#include <bit>

#include "isa/lowering/steps.hpp"
#include "isa/passes/edit.hpp"

namespace lockstep::isa {
namespace {

using OperandRanges = std::array<Interval, 2>;

struct Finding {
  Interval result;
  OperandRanges operands;
};

/// The low half of an i64, computed in 32 bits as far back as that is exact.
Value low_half(Builder& b, Value value, unsigned depth = 6) {
  const Instruction& instruction = b.function[value];
  const Op op = instruction.op;
  if (!has_trait(op, Modular) || depth == 0) return b.resize(value, Type::I32);
  const Value first = low_half(b, instruction.operands[0], depth - 1);
  return b.binary(op, first, low_half(b, instruction.operands[1], depth - 1));
}

Op without_sign(Op op) {
  switch (op) {
    case Op::SDiv: return Op::UDiv;
    case Op::SRem: return Op::URem;
    case Op::AShr: return Op::LShr;
    case Op::SExt: return Op::ZExt;
    default: return op;
  }
}

/// The operand that the instruction is sure to give back, or kNone.
Value unchanged_operand(const Instruction& instruction, const OperandRanges& ranges) {
  const auto [a, b] = ranges;
  const Value first = instruction.operands.front();
  const Value second = instruction.operands.back();
  const bool are_natural = a.is_natural() && b.is_natural();
  const Value lesser = a.high <= b.low ? first : b.high <= a.low ? second : kNone;
  const Value greater = lesser == kNone ? kNone : lesser == first ? second : first;
  switch (instruction.op) {
    case Op::SMin: return lesser;
    case Op::SMax: return greater;
    case Op::UMin: return are_natural ? lesser : kNone;
    case Op::UMax: return are_natural ? greater : kNone;
    case Op::URem:
    case Op::SRem: return are_natural && a.high < b.low ? first : kNone;
    case Op::And: {
      const bool is_mask = b.low == b.high && std::has_single_bit(static_cast<uint64_t>(b.low) + 1);
      return are_natural && is_mask && a.high <= b.low ? first : kNone;
    }
    default: return kNone;
  }
}

Value narrow(Builder& b, Value value, const Instruction& instruction, const Finding& finding) {
  const Type type = instruction.type;
  if (!is_float(type) && finding.result.low == finding.result.high)
    return b.constant(type, finding.result.low);
  const Value first = instruction.operands[0];
  if (!is_integer(b.type_of(first))) return value;
  if (const Value same = unchanged_operand(instruction, finding.operands); same != kNone) return same;

  const Interval both = finding.operands[0].join(finding.operands[1]);
  const Op op = both.is_natural() ? without_sign(instruction.op) : instruction.op;
  if (b.type_of(first) == Type::I64) {
    if (op == Op::Trunc) return b.resize(low_half(b, first), type);
    const bool fits = both.is_inside(Interval::all(Type::I32));
    if (fits && (op == Op::SToF || (op == Op::UToF && both.is_natural())))
      return b.emit(Op::SToF, type, {low_half(b, first)});
    const bool divides = ((op == Op::UDiv && finding.operands[1].low > 0) || op == Op::URem ||
                          op == Op::And || (op == Op::LShr && finding.operands[1].high < 32));
    // Testing a few bits of a wide value is cheaper than packing it first.
    const bool compares = info(op).signature == Signature::IntCompare && b.function[first].op != Op::And;
    if (fits && (compares || ((divides || has_trait(op, Extreme)) && both.is_natural()))) {
      const Value narrowed = low_half(b, first);
      const Value result = b.binary(op, narrowed, low_half(b, instruction.operands[1]));
      return b.resize(result, type);
    }
  }
  return op == instruction.op ? value : b.emit(op, type, instruction.operands);
}

/// The second half of Access::proved, which lets an engine step an index from lane to lane without a test.
bool has_small_indices(const Function& function, Ranges& ranges, Value offset, BlockId block) {
  constexpr size_t kMostTerms = 64;
  std::vector<Value> terms = {offset};
  for (size_t next = 0; next < terms.size(); ++next) {
    const Instruction& term = function[terms[next]];
    if (is_extension(term.op)) {
      const Interval small{term.op == Op::ZExt ? 0 : -kSmallIndex, kSmallIndex};
      if (function[term.operands[0]].type == Type::I32 &&
          !ranges.at(term.operands[0], block).is_inside(small))
        return false;
    } else if (term.op == Op::Add || term.op == Op::Sub || term.op == Op::Mul || term.op == Op::Phi) {
      for (const Value operand : term.operands) {
        if (std::ranges::count(terms, operand) == 0) terms.push_back(operand);
      }
    }
    if (terms.size() > kMostTerms) return false;
  }
  return true;
}

}  // namespace

void narrow_by_ranges(Function& function, const LeafRange& leaves) {
  std::vector<std::optional<Finding>> findings(function.values.size());
  Ranges ranges(function, leaves);
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    for (const Value value : function.blocks[block]) {
      const Instruction& instruction = function[value];
      if (!has_trait(instruction.op, Arithmetic)) continue;
      findings[value] = {
          ranges.at(value, block),
          {ranges.at(instruction.operands.front(), block), ranges.at(instruction.operands.back(), block)}};
    }
  }
  Rewriter b(function);
  b.run([&](Value value, Instruction& instruction) {
    return findings[value] ? narrow(b, value, instruction, *findings[value]) : value;
  });
}

void prove_bounds(Function& function, const LeafRange& leaves) {
  Ranges ranges(function, leaves);
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    for (const Value value : function.blocks[block]) {
      Instruction& instruction = function[value];
      if (instruction.op == Op::Shuffle) {
        const Interval lane = ranges.at(instruction.operands[1], block);
        instruction.immediate = lane.is_natural() ? lane.high + uint64_t{1} : 0;
      }
      if (!has_trait(instruction.op, Memory) || instruction.as<Access>().proved) continue;
      const Interval size = ranges.at(instruction.operands[1], block);
      const Interval offset = ranges.at(instruction.operands[2], block);
      auto access = instruction.as<Access>();
      access.proved = size.is_natural() && offset.is_natural() &&
                      offset.high <= size.low - byte_size(accessed_type(function, instruction)) &&
                      has_small_indices(function, ranges, instruction.operands[2], block);
      instruction.immediate = encode(access);
    }
  }
}

}  // namespace lockstep::isa
