#include "emulator/interpreter/simd/memory.hpp"

// The handler of each row of the op table. This file is built once for each host instruction set.

namespace lockstep::interpreter::LOCKSTEP_SIMD {
namespace {

using isa::Signature;
using enum Type;

/// Gives `pick.operator()<kType>()` for whichever of the types is `type`.
template <Type... kTypes, class Pick>
Handler by_type(Type type, Pick pick) {
  Handler found = nullptr;
  ((found = type == kTypes ? pick.template operator()<kTypes>() : found), ...);
  return found;
}

/// For handlers that only move bits: picks by the type of a register's lanes.
template <class Pick>
Handler by_lane(Type type, Pick pick) {
  return by_type<Bool, I32, I64>(type == Bool            ? Bool
                                 : lane_bytes(type) == 8 ? I64
                                                         : I32,
                                 [&]<Type kType> { return pick.template operator()<Lane<kType>>(); });
}

template <Op kOp, class Rules, Type kType>
Handler same_type_handler() {
  constexpr Signature kSignature = info(kOp).signature;
  using T = Lane<kType>;
  if constexpr (kSignature == Signature::IntUnary || kSignature == Signature::FloatUnary) {
    return compute<Rules, kOp, T, T, 0>;
  } else if constexpr (kSignature == Signature::IntCompare || kSignature == Signature::FloatCompare) {
    return compute<Rules, kOp, bool, T, 0, 1>;
  } else if constexpr (kSignature == Signature::FloatTernary) {
    return compute<Rules, kOp, T, T, 0, 1, 2>;
  } else {
    return compute<Rules, kOp, T, T, 0, 1>;
  }
}

template <Op kOp>
Handler integer_handler(const Variant& variant) {
  return by_type<I8, I16, I32, I64>(
      variant.operand, []<Type kType> { return same_type_handler<kOp, Integers<kType>, kType>(); });
}

constexpr bool converts(Signature signature, Type to, Type from) {
  const auto is_word = [](Type type) { return type == I32 || type == I64; };
  switch (signature) {
    case Signature::Narrow: return is_integer(to) && is_integer(from) && to < from;
    case Signature::Widen: return is_integer(to) && from < to;
    case Signature::FloatToInt: return is_word(to) && is_float(from);
    case Signature::IntToFloat: return is_float(to) && is_word(from);
    case Signature::FloatResize: return is_float(to) && is_float(from) && to != from;
    case Signature::FromHalf: return to == F32 && from == I16;
    case Signature::ToHalf: return to == I16 && from == F32;
    default: return false;
  }
}

template <Op kOp, Type kTo>
Handler conversion_handler(Type from) {
  return by_type<Bool, I8, I16, I32, I64, F32, F64>(from, []<Type kFrom>() -> Handler {
    if constexpr (converts(info(kOp).signature, kTo, kFrom)) {
      return compute<Conversions<kTo, kFrom>, kOp, Lane<kTo>, Lane<kFrom>, 0>;
    } else {
      return nullptr;
    }
  });
}

template <Op kOp, Signature... kSignatures>
concept HasSignature = ((info(kOp).signature == kSignatures) || ...);

template <Op kOp>
  requires HasSignature<kOp, Signature::IntUnary, Signature::IntBinary, Signature::IntCompare>
Handler handler(Row<kOp>, const Variant& variant) {
  return integer_handler<kOp>(variant);
}

template <Op kOp>
  requires HasSignature<kOp, Signature::FloatUnary, Signature::FloatBinary, Signature::FloatTernary,
                        Signature::FloatCompare>
Handler handler(Row<kOp>, const Variant& variant) {
  return by_type<F32, F64>(variant.operand,
                           []<Type kType> { return same_type_handler<kOp, Floats<kType>, kType>(); });
}

template <Op kOp>
  requires HasSignature<kOp, Signature::Narrow, Signature::Widen, Signature::FloatToInt,
                        Signature::IntToFloat, Signature::FloatResize, Signature::FromHalf, Signature::ToHalf>
Handler handler(Row<kOp>, const Variant& variant) {
  return by_type<I8, I16, I32, I64, F32, F64>(
      variant.type, [&]<Type kTo> { return conversion_handler<kOp, kTo>(variant.operand); });
}

template <Op kOp, class OnBools>
Handler bitwise_handler(const Variant& variant) {
  return variant.type == Bool ? combine_bools<OnBools> : integer_handler<kOp>(variant);
}

Handler selection_handler(const Variant& variant) {
  return by_lane(variant.type, []<class T> { return choose<T>; });
}

template <Op kOp, class T, class Index>
Handler plain_access_handler(const Variant& variant) {
  using Transfer = std::conditional_t<kOp == Op::Read, Load<T>, Store<T>>;
  if (variant.is_uniform) return access_uniform<Transfer, Index>;
  return variant.is_linear ? access_linear<Transfer, Index> : access_indexed<Transfer, Index>;
}

template <Op kOp>
Handler access_handler(const Variant& variant) {
  if (!variant.is_plain) return access_checked;
  return by_type<I32, I64>(variant.operand, [&]<Type kIndex> {
    switch (byte_size(variant.type)) {
      case 1: return plain_access_handler<kOp, uint8_t, Lane<kIndex>>(variant);
      case 2: return plain_access_handler<kOp, uint16_t, Lane<kIndex>>(variant);
      case 4: return plain_access_handler<kOp, uint32_t, Lane<kIndex>>(variant);
      default: return plain_access_handler<kOp, uint64_t, Lane<kIndex>>(variant);
    }
  });
}

Handler handler(Row<Op::And>, const Variant& variant) {
  return bitwise_handler<Op::And, std::bit_and<>>(variant);
}
Handler handler(Row<Op::Or>, const Variant& variant) {
  return bitwise_handler<Op::Or, std::bit_or<>>(variant);
}
Handler handler(Row<Op::Xor>, const Variant& variant) {
  return bitwise_handler<Op::Xor, std::bit_xor<>>(variant);
}
Handler handler(Row<Op::Select>, const Variant& variant) { return selection_handler(variant); }
Handler handler(Row<Op::Fill>, const Variant& variant) { return selection_handler(variant); }
Handler handler(Row<Op::Capture>, const Variant& variant) { return selection_handler(variant); }
Handler handler(Row<Op::Read>, const Variant& variant) { return access_handler<Op::Read>(variant); }
Handler handler(Row<Op::Write>, const Variant& variant) { return access_handler<Op::Write>(variant); }
Handler handler(Row<Op::Modify>, const Variant&) { return access_checked; }
Handler handler(Row<Op::Swap>, const Variant&) { return access_checked; }
Handler handler(Row<Op::Jump>, const Variant&) { return jump; }
Handler handler(Row<Op::Branch>, const Variant&) { return branch; }
Handler handler(Row<Op::Call>, const Variant&) { return call; }
Handler handler(Row<Op::Return>, const Variant&) { return leave; }
Handler handler(Row<Op::Fence>, const Variant&) { return fence; }
Handler handler(Row<Op::Host>, const Variant&) { return call_host; }
Handler handler(Row<Op::Observe>, const Variant&) { return observe; }
Handler handler(Row<Op::WaveBallot>, const Variant&) { return ballot; }

Handler handler(Row<Op::Phi>, const Variant& variant) {
  return by_lane(variant.type, []<class T> { return move_along_edge<T>; });
}

template <Op kOp>
  requires(kOp == Op::Bitcast || kOp == Op::Parameter || kOp == Op::Result)
Handler handler(Row<kOp>, const Variant& variant) {
  return by_lane(variant.type, []<class T> { return copy<T>; });
}

Handler handler(Row<Op::Input>, const Variant& variant) {
  const Type bits = variant.type == Bool ? Bool : isa::integer_type(byte_size(variant.type));
  return by_type<Bool, I8, I16, I32, I64>(bits, []<Type kType> { return read_input<kType>; });
}

Handler handler(Row<Op::Permute>, const Variant& variant) {
  return lane_bytes(variant.type) == 8 ? permute<uint64_t> : permute<uint32_t>;
}

/// Constants and lane indices are in their registers before a run starts.
template <Op kOp>
  requires(kOp == Op::Constant || kOp == Op::LaneIndex || has_trait(kOp, isa::Portable))
Handler handler(Row<kOp>, const Variant&) {
  return nullptr;
}

[[gnu::flatten]] Handler find_handler(const Variant& variant) {
  switch (variant.op) {
#define OP(name, text, signature, traits) \
  case Op::name: return handler(Row<Op::name>{}, variant);
#include "isa/ops.def"
#undef OP
  }
  return nullptr;
}

}  // namespace

extern constinit const InstructionSet kInstructionSet{LOCKSTEP_SIMD_NAME, kChunkLanes, find_handler};

}  // namespace lockstep::interpreter::LOCKSTEP_SIMD
