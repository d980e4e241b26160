#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "isa/immediates.hpp"
#include "isa/op.hpp"
#include "isa/type.hpp"

namespace lockstep::isa {

using Value = uint32_t;    ///< An index into Function::values.
using BlockId = uint32_t;  ///< An index into Function::blocks.
inline constexpr uint32_t kNone = ~uint32_t{0};
inline constexpr unsigned kMaxLanes = 128;
// Limits of the portable form. Analyses and inlining take time in step with these depths.
inline constexpr unsigned kMaxLoopDepth = 256;
inline constexpr unsigned kMaxCallDepth = 2048;

struct Location {
  uint32_t line = 0;  ///< 0 if unknown. Inlined code with no line takes its call's.
  uint16_t column = 0;
  uint16_t file = 0;   ///< An index into Module::files.
  uint32_t frame = 0;  ///< 0 in the function's own code; in inlined code, 1 + an index into Module::frames.
  auto operator<=>(const Location&) const = default;
};

/// One expansion of a function.
struct Frame {
  std::string function;
  Location call;  ///< Its frame is a lower one.
};

/// A private variable, as the source declares it.
struct Declaration {
  std::string name;  ///< Empty if unknown.
};

struct Instruction {
  Op op;
  Type type = Type::Void;
  std::vector<Value> operands;
  uint64_t immediate = 0;
  std::vector<BlockId> blocks;  ///< A terminator's targets, or where each operand of a phi comes from.
  Location location;

  template <class T>
  T as() const {
    return std::bit_cast<T>(immediate);
  }
};

/// Phis, then other instructions, then one terminator.
using Block = std::vector<Value>;

/// The order of the blocks is part of a function's meaning: of the blocks that have waiting lanes, the
/// lowest-numbered runs next, with all of them. In an *ordered* function every block is reachable and
/// every edge leads forwards, save one per loop: a jump from the loop's last block (its latch) to its first
/// (its header). Loops nest, are entered only at the header, and do not start at block 0.
/// order_blocks() establishes this and every other pass keeps it.
struct Function {
  std::string name;
  std::vector<Type> parameters;  ///< Values 0 to n-1 are these.
  std::vector<Type> results;
  /// Constants and parameters are in no block. Any other value that is in none is dead.
  std::deque<Instruction> values;
  std::vector<Block> blocks;  ///< Empty if the function is only declared.

  Function() = default;
  Function(std::string name, std::vector<Type> parameters, std::vector<Type> results);

  Instruction& operator[](Value value) { return values[value]; }
  const Instruction& operator[](Value value) const { return values[value]; }
  Instruction& terminator(BlockId block) { return values[blocks[block].back()]; }
  const Instruction& terminator(BlockId block) const { return values[blocks[block].back()]; }

  /// Adds a value without placing it in a block. References to other values stay valid.
  Value add(Instruction instruction);
  BlockId add_block();
  /// Equal constants are one value. A Ptr constant is null.
  Value constant(Type type, uint64_t bits);
  std::optional<uint64_t> constant_bits(Value value) const;
  size_t instruction_count() const;

  std::map<std::pair<Type, uint64_t>, Value> constants;
};

struct Global {
  /// The eight bytes at `offset` hold the address of the global `target` plus `addend`.
  struct Relocation {
    uint64_t offset;
    uint32_t target;
    int64_t addend;
  };
  std::string name;
  Space space = Space::Constant;  ///< Local, Global or Constant; Generic if the global is only declared.
  uint64_t size = 0;
  uint32_t alignment = 1;
  std::vector<uint8_t> data;  ///< The first bytes; the rest are zero.
  std::vector<Relocation> relocations;
};

/// Names are unique among functions and among globals. No function is recursive.
struct Module {
  std::vector<std::string> files;
  std::vector<Global> globals;
  std::vector<Function> functions;
  std::vector<Frame> frames;
  std::vector<Declaration> variables;

  std::optional<uint32_t> find_function(std::string_view name) const;
  size_t instruction_count() const;  ///< Of all its functions.
};

/// The type that a memory instruction moves.
Type accessed_type(const Function& function, const Instruction& access);

/// Whether two lowered memory instructions are known to touch different memory.
bool are_apart(const Instruction& a, const Instruction& b);

/// False if the instruction may be dropped when nothing uses its value.
bool has_effect(const Instruction& instruction);

}  // namespace lockstep::isa
