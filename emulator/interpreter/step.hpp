#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "emulator/engine/checked_access.hpp"

// What decoding produces and what handlers work on.
//
// A *chunk* is as many lanes as one host vector has 32-bit elements. A register holds a whole number of
// chunks, in 64-bit lanes for i64 and f64 and in zero-extended 32-bit lanes for other numbers. A bool is a
// LaneMask. A uniform value takes one chunk, which its readers use for every chunk; a uniform bool has all
// bits equal.

namespace lockstep::interpreter {

using engine::LaneMask;

struct Step;
struct Wave;

/// Carries out a step and gives the next, or null when the run is over.
using Handler = const Step* (*)(const Step* step, Wave& wave);

/// The bytes that a number of this type takes in each lane of a register.
constexpr unsigned lane_bytes(isa::Type type) { return isa::bit_width(type) == 64 ? 8 : 4; }

struct Register {
  uint32_t offset = 0;  ///< From the start of the Wave.
  uint32_t stride = 0;  ///< From one chunk to the next; 0 if the value is uniform.
};

enum class Extension : uint8_t { None, Signed, Unsigned };

/// A memory offset as `constant + term * term_scale + extend(index) * scale`, in which only the index varies.
/// This keeps most address arithmetic out of 64-bit lanes.
struct OffsetFormula {
  Extension extension = Extension::None;  ///< Other than None, the index is an i32.
  /// The index rises by `lane_step` from lane to lane through the whole wave, so only lane 0 of it is needed.
  bool is_linear = false;
  int64_t lane_step = 0;
  int64_t scale = 1;  ///< Positive.
  uint64_t term_scale = 0;
  uint64_t constant = 0;

  uint64_t extend(uint64_t index) const {
    if (extension == Extension::None) return index;
    return extension == Extension::Signed ? isa::to_signed(index, isa::Type::I32)
                                          : static_cast<uint32_t>(index);
  }
};

/// What a step needs beyond its registers to reach memory or the host.
struct Site {
  const isa::Instruction* instruction;
  isa::Type accessed = isa::Type::Void;
  Register base, size, index, term;
  OffsetFormula offset;
  std::vector<Register> arguments;  ///< Of a host call or an observation.
  std::vector<isa::Type> argument_types;
};

struct Step {
  Handler run;
  uint32_t result = 0;
  uint8_t chunks = 0;  ///< How many the result has.
  bool is_uniform = false;
  std::array<Register, 3> operands;
  std::array<int32_t, 2> targets{};  ///< Counted from this step.
  uint32_t immediate = 0;
  const Site* site = nullptr;
};

/// Lanes that will go on at a step.
struct Waiting {
  LaneMask lanes;
  const Step* step;
};

/// The state of one run. Its registers follow it in memory.
struct alignas(64) Wave {
  LaneMask active;
  /// The top of a stack in which, for the running function, earlier steps lie above later ones.
  Waiting* waiting;
  const uint64_t* inputs;
  engine::Runtime* runtime;
  unsigned width;
  unsigned chunk_lanes;

  template <class T>
  T* at(uint32_t offset) {
    return reinterpret_cast<T*>(reinterpret_cast<std::byte*>(this) + offset);
  }
};

/// The part of a site's offset that all lanes share.
inline uint64_t shared_offset(const Site& site, Wave& wave) {
  return site.offset.constant + *wave.at<uint64_t>(site.term.offset) * site.offset.term_scale;
}

/// The active lanes, as a bool operand.
inline constexpr Register kActiveLanes{offsetof(Wave, active), 0};

/// What decides a step's handler.
struct Variant {
  isa::Op op;
  isa::Type type;     ///< The result's; for memory, the one accessed.
  isa::Type operand;  ///< The first operand's; for memory, the index's.
  /// For memory: all lanes share a base and a size, and plain loads and stores will do.
  bool is_plain = false;
  bool is_linear = false;
  bool is_uniform = false;  ///< They share the offset too.
};

/// One build of the handlers.
struct InstructionSet {
  std::string_view name;
  unsigned chunk_lanes;
  Handler (*find_handler)(const Variant& variant);
};

}  // namespace lockstep::interpreter
