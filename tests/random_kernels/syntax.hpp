#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

// The syntax tree of a random kernel. It is printed as OpenCL C for Lockstep, and run directly by the model.

namespace lockstep::random_kernels {

/// A Pointer is generic, and points at the start of an Array that only its work-item uses.
enum class Type { Char, UChar, Short, UShort, Int, UInt, Long, ULong, Float, Double, Pointer };

constexpr bool is_float(Type type) { return type == Type::Float || type == Type::Double; }
constexpr bool is_signed(Type type) { return static_cast<int>(type) % 2 == 0; }
constexpr unsigned bit_width(Type integer) { return 8U << (static_cast<unsigned>(integer) / 2); }

constexpr const char* name_of(Type type) {
  constexpr std::array kNames = {"char", "uchar", "short", "ushort", "int",  "uint",
                                 "long", "ulong", "float", "double", "uint*"};
  return kNames[static_cast<size_t>(type)];
}

/// Of uint, though a load or store may take them as another type.
enum class Array {
  Input,     ///< Global and read-only.
  Table,     ///< Constant.
  Tile,      ///< Local, with an element for each work-item. Written only between two barriers.
  Counters,  ///< Global. Element i is only ever updated with kAtomics[i].
  Column,    ///< Global: a work-item's own slots, as far apart as there are work-items.
  Row,       ///< Global: a work-item's own slots, side by side.
  Scratch,   ///< Local: the same.
  Private,
};

inline constexpr unsigned kInputSize = 256;
inline constexpr unsigned kSlots = 8;  ///< Of each array that a work-item owns, and of the table.
inline constexpr std::array<uint32_t, kSlots> kTable = {3, 1, 4, 0x9E3779B9, 0, 0xFFFFFFFF, 2, 6};

// clang-format off
enum class Form {
  // `number` is the value, the variable, the Array or the dimension.
  Constant, Variable, Address, GlobalId, LocalId, GroupId, LocalSize,
  Argument, Item, ItemCount, LocalItem, LocalItemCount,
  SubgroupId, SubgroupLocalId, SubgroupSize,
  // Operands and result have one type.
  Add, Subtract, Multiply, Divide, Remainder, And, Or, Xor, ShiftLeft, ShiftRight, Rotate, Min, Max,
  Negate, Complement, LeadingZeros, PopCount, Fma, Absolute, Floor, SquareRoot,
  // The result is an int.
  Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual, Not,
  // Only the lanes that need an operand evaluate it.
  LogicalAnd, LogicalOr, Conditional,
  Convert,    // From a float to an integer, it saturates.
  FloatBits,  // Zero for a NaN.
  Load,       // Operands: pointer, index. Zero if out of bounds.
  LoadFour,   // The same for a uint4, whose components are mixed.
  Call,       // `number` is the function.
  // Over the lanes of a subgroup that evaluate them together.
  Ballot, Any, Elect, BroadcastFirst, Shuffle, ReduceAdd, ReduceMax, InclusiveXor, ExclusiveAdd,
};
// clang-format on

inline constexpr std::array kAtomics = {Form::Add, Form::Xor, Form::Max};

struct Expression {
  Form form;
  Type type;
  std::vector<Expression> operands;
  /// A constant integer is extended to 64 bits as its type is; a constant float is held as a double's bits.
  uint64_t number = 0;
  /// Any other value would do here: nothing that keeps the kernel well defined depends on it.
  bool is_arbitrary = false;
};

struct Statement;
/// A kernel stays well defined when any statement is taken out of a block.
using Block = std::vector<Statement>;

struct Statement {
  enum class Kind {
    Assign,   ///< Value.
    Store,    ///< Pointer, index, value. Dropped if out of bounds.
    Atomic,   ///< Pointer, index, value.
    Barrier,  ///< With a block: that block between two barriers.
    If,       ///< Condition; two blocks.
    Switch,   ///< Selector; a block for each label, which falls through.
    // A loop's expressions are its counter's start and step, and its condition. A `for` adds the step after
    // the body, and the others before it. Forever has no condition, and its body is followed by a `break`.
    For,
    While,
    DoWhile,
    Forever,
    Break,
    Continue,
    Return,  ///< Value, except in the kernel.
  };
  static constexpr int kDefault = -1;

  Kind kind;
  std::vector<Expression> expressions;
  std::vector<Block> blocks;
  unsigned variable = 0;  ///< The one assigned, or a loop's counter.
  Form combine = Form::Add;
  std::vector<int> labels;
};

struct Function {
  std::vector<Type> variables;  ///< The parameters come first. The others start as zero, or point at the row.
  unsigned parameters = 0;
  Type result = Type::UInt;
  Block body;
};

using Size2 = std::array<unsigned, 2>;

struct Kernel {
  std::vector<Function> functions;  ///< Each may call those before it. The last is the kernel.
  bool uses_groups = false;
  bool uses_subgroups = false;
  Size2 local{}, global{}, offset{};
  int32_t argument = 0;
  std::vector<uint32_t> input;

  unsigned item_count() const { return global[0] * global[1]; }
};

/// The global memory that a kernel writes. It starts as zeros.
struct Output {
  explicit Output(const Kernel& kernel)
      : rows(kernel.item_count() * kSlots), columns(rows.size()), counters(kAtomics.size()) {}

  std::vector<uint32_t> rows, columns, counters;
  bool left_bounds = false;
};

/// A kernel that is free of races, ends, and has only barriers that all unfinished work-items reach.
Kernel generate(uint64_t seed);

/// OpenCL C for `kernel void test(in, rows, columns, counters, int n)`.
std::string to_source(const Kernel& kernel);

/// What the kernel means under maximal reconvergence.
Output run_model(const Kernel& kernel, unsigned subgroup_size);

}  // namespace lockstep::random_kernels
