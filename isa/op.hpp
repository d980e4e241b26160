#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lockstep::isa {

enum class Op : uint8_t {
#define OP(name, text, signature, traits) name,
#include "isa/ops.def"
#undef OP
};

/// Operand and result types. T is the instruction's type; "int" excludes bool; "word" is i32 or i64;
/// "data" is an int or a float; "address" is three i64.
enum class Signature : uint8_t {
  Leaf,            // () -> T
  IntUnary,        // (int T) -> T
  IntBinary,       // (int T, T) -> T
  Bitwise,         // (int or bool T, T) -> T
  IntCompare,      // (int, the same) -> bool
  FloatUnary,      // (float T) -> T
  FloatBinary,     // (float T, T) -> T
  FloatTernary,    // (float T, T, T) -> T
  FloatCompare,    // (float, the same) -> bool
  Narrow,          // (int) -> a narrower int
  Widen,           // (int or bool) -> a wider int
  FloatToInt,      // (float) -> word
  IntToFloat,      // (word) -> float
  FloatResize,     // (float) -> the other float
  FromHalf,        // (i16) -> f32
  ToHalf,          // (f32) -> i16
  Reinterpret,     // (word or float) -> float or word of that size
  Choose,          // (bool, T, T) -> T
  Merge,           // (T for each of `blocks`) -> T
  Invoke,          // (the callee's parameters) -> void
  CallResult,      // (a call) -> T
  Goto,            // (), one block
  TwoWay,          // (bool), two different blocks: if true, if false
  Leave,           // (the function's results)
  Nothing,         // () -> void
  HostCall,        // (any number of i64) -> i64
  Observation,     // (bool, any number of values) -> void or int
  Remark,          // (any number of values) -> void
  Address,         // () -> ptr
  Displace,        // (ptr, i64) -> ptr
  FromPointer,     // (ptr) -> i64
  ToPointer,       // (i64) -> ptr
  PtrLoad,         // (ptr) -> data or ptr
  PtrStore,        // (ptr, data or ptr) -> void
  PtrUpdate,       // (ptr, word or float T) -> T
  PtrCompare,      // (ptr, word or i16 T, T) -> T
  Question,        // () -> i64
  Vote,            // (bool) -> i64
  LaneRead,        // (data T, i32) -> T
  Combine,         // (T) -> T; data for a collective
  BoundedLoad,     // (address) -> data
  BoundedStore,    // (address, data) -> void
  BoundedUpdate,   // (address, word or float T) -> T
  BoundedCompare,  // (address, word or i16 T, T) -> T
  LaneNumber,      // () -> i32
  SameBinary,      // (data T, T) -> T
};

enum Trait : uint16_t {
  None = 0,
  Pure = 1 << 0,               ///< Depends on its operands alone: may be moved, shared or dropped.
  Arithmetic = 1 << 1 | Pure,  ///< Defined by evaluate().
  Commutative = 1 << 2,
  Costly = 1 << 3,  ///< Not worth running speculatively.
  SideEffect = 1 << 4,
  Terminator = 1 << 5 | SideEffect,
  Memory = 1 << 6,
  Convergent = 1 << 7,  ///< Depends on which lanes run it together.
  Portable = 1 << 8,
  Lowered = 1 << 9,
  Associative = 1 << 10,  ///< Rounding aside. A collective may combine with it, from its neutral_element().
  Modular = 1 << 11,      ///< The low bits of the result depend only on the low bits of the operands.
  Shift = 1 << 12,        ///< The second operand is a count, which wraps at the type's width.
  Extreme = 1 << 13,      ///< Gives the lesser or the greater of two integers.
};

/// What an instruction's immediate holds. Most are the types of those names in isa/immediates.hpp.
enum class ImmediateKind : uint8_t {
  Unused,
  Number,
  Function,  ///< An index into Module::functions.
  Global,    ///< An index into Module::globals.
  Access,
  Extent,
  Query,
  Collective,
  Service,
  Note,
  Probe
};

inline constexpr unsigned kTraitBits = 8 * sizeof(Trait);

struct OpInfo {
  std::string_view text;
  Signature signature;
  unsigned traits;  ///< Bits of Trait, and above those an ImmediateKind.
};

inline constexpr std::array kOps = [] {
  using enum ImmediateKind;
  const auto immediate = [](ImmediateKind kind) { return static_cast<unsigned>(kind) << kTraitBits; };
  return std::array{
#define OP(name, text, signature, traits) OpInfo{text, Signature::signature, traits},
#include "isa/ops.def"
#undef OP
  };
}();

constexpr const OpInfo& info(Op op) { return kOps[static_cast<size_t>(op)]; }
constexpr bool has_trait(Op op, Trait trait) { return (info(op).traits & trait) == trait; }
constexpr bool is_extension(Op op) { return info(op).signature == Signature::Widen; }

constexpr bool is_comparison(Op op) {
  return info(op).signature == Signature::IntCompare || info(op).signature == Signature::FloatCompare;
}

constexpr ImmediateKind immediate_kind(Op op) {
  if (has_trait(op, Memory)) return ImmediateKind::Access;
  return static_cast<ImmediateKind>(info(op).traits >> kTraitBits);
}

}  // namespace lockstep::isa
