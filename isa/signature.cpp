#include "isa/signature.hpp"

#include <algorithm>

namespace lockstep::isa {
namespace {

bool is_word(Type type) { return type == Type::I32 || type == Type::I64; }
bool is_data(Type type) { return is_integer(type) || is_float(type); }
bool is_storable(Type type) { return is_data(type) || type == Type::Ptr; }
bool is_integer_or_bool(Type type) { return is_integer(type) || type == Type::Bool; }

}  // namespace

bool matches_signature(const Function& function, const Instruction& instruction) {
  using enum Type;
  using enum Signature;
  const auto& operands = instruction.operands;
  const auto type_of = [&](Value value) { return function[value].type; };
  const auto takes = [&](std::initializer_list<Type> types) {
    return std::ranges::equal(operands, types, {}, type_of);
  };
  const auto takes_only = [&](Type type) {
    return std::ranges::all_of(operands, [&](Value operand) { return type_of(operand) == type; });
  };
  const Type t = instruction.type;
  const Type first = operands.empty() ? Void : type_of(operands.front());
  const Type last = operands.empty() ? Void : type_of(operands.back());

  switch (info(instruction.op).signature) {
    case Leaf: return takes({}) && t != Void;
    case IntUnary: return takes({t}) && is_integer(t);
    case IntBinary: return takes({t, t}) && is_integer(t);
    case Bitwise: return takes({t, t}) && is_integer_or_bool(t);
    case IntCompare: return takes({first, first}) && is_integer(first) && t == Bool;
    case FloatUnary: return takes({t}) && is_float(t);
    case FloatBinary: return takes({t, t}) && is_float(t);
    case FloatTernary: return takes({t, t, t}) && is_float(t);
    case FloatCompare: return takes({first, first}) && is_float(first) && t == Bool;
    case Narrow:
      return takes({first}) && is_integer(first) && is_integer(t) && bit_width(t) < bit_width(first);
    case Widen:
      return takes({first}) && is_integer_or_bool(first) && is_integer(t) && bit_width(t) > bit_width(first);
    case FloatToInt: return takes({first}) && is_float(first) && is_word(t);
    case IntToFloat: return takes({first}) && is_word(first) && is_float(t);
    case FloatResize: return takes({t == F32 ? F64 : F32}) && is_float(t);
    case FromHalf: return takes({I16}) && t == F32;
    case ToHalf: return takes({F32}) && t == I16;
    case Reinterpret:
      return takes({first}) && bit_width(first) == bit_width(t) &&
             ((is_word(first) && is_float(t)) || (is_float(first) && is_word(t)));
    case Choose: return takes({Bool, t, t}) && t != Void;
    case Merge: return takes_only(t) && t != Void;
    case Invoke:
    case Leave: return t == Void;
    case CallResult: return takes({Void}) && function[operands[0]].op == Op::Call;
    case Goto:
    case Nothing: return takes({}) && t == Void;
    case TwoWay: return takes({Bool}) && t == Void;
    case HostCall: return takes_only(I64) && t == I64;
    case Observation: return first == Bool && (t == Void || is_integer(t));
    case Remark: return t == Void;
    case Address: return takes({}) && t == Ptr;
    case Displace: return takes({Ptr, I64}) && t == Ptr;
    case FromPointer: return takes({Ptr}) && t == I64;
    case ToPointer: return takes({I64}) && t == Ptr;
    case PtrLoad: return takes({Ptr}) && is_storable(t);
    case PtrStore: return takes({Ptr, last}) && is_storable(last) && t == Void;
    case PtrUpdate: return takes({Ptr, t}) && (is_word(t) || is_float(t));
    case PtrCompare: return takes({Ptr, t, t}) && (is_word(t) || t == I16);
    case Question: return takes({}) && t == I64;
    case Vote: return takes({Bool}) && t == I64;
    case LaneRead: return takes({t, I32}) && is_data(t);
    case Combine: return takes({t}) && (instruction.op == Op::Collective ? is_data(t) : t != Void);
    case BoundedLoad: return takes({I64, I64, I64}) && is_data(t);
    case BoundedStore: return takes({I64, I64, I64, last}) && is_data(last) && t == Void;
    case BoundedUpdate: return takes({I64, I64, I64, t}) && (is_word(t) || is_float(t));
    case BoundedCompare: return takes({I64, I64, I64, t, t}) && (is_word(t) || t == I16);
    case LaneNumber: return takes({}) && t == I32;
    case SameBinary: return takes({t, t}) && is_data(t);
  }
  return false;
}

}  // namespace lockstep::isa
