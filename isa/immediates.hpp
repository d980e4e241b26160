#pragma once

#include <bit>
#include <cstdint>

#include "isa/notes.hpp"
#include "isa/op.hpp"

// What an instruction's 64-bit immediate means, for the operations where it is more than a number.

namespace lockstep::isa {

enum class Space : uint8_t { Generic, Private, Local, Global, Constant };

inline constexpr int64_t kSmallIndex = int64_t{1} << 30;

struct Access {
  enum Mark : uint8_t {
    Kept = 1,      ///< Never merged or dropped, so that it is reported if it is out of bounds.
    Piece = 2,     ///< Part of a copy of a larger block.
    Async = 4,     ///< Made on behalf of an asynchronous copy.
    Internal = 8,  ///< To the front end's own memory, for which it needs no fences.
  };

  Space space = Space::Generic;
  /// Volatile or atomic: performed each time, never merged or dropped. A loop that has one may be waiting.
  bool is_volatile = false;
  /// Every active lane is known to be in bounds, and each i32 that is extended and summed into its offset to
  /// be within kSmallIndex of zero, and not negative if it is zero-extended.
  bool proved = false;
  /// For an atomic: memory becomes `combine(old, operand)`, or the operand itself if this is Op::Select.
  Op combine = Op::Select;
  /// Once lowered: accesses with different numbers touch different memory, unless one has 0.
  uint32_t allocation : 24 = 0;
  uint32_t marks : 8 = 0;  ///< Bits of Mark.
};

struct Extent {
  uint32_t size;
  uint32_t alignment;
};

struct Query {
  enum Kind : uint32_t {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    EnqueuedLocalSize,
    GroupCount,
    GlobalOffset,
    // The rest have no dimension.
    WorkDimensions,
    SubgroupSize,  ///< Of a full subgroup.
    SubgroupId,
    SubgroupLocalId,
    WaveIndex,  ///< Within the work-group. Used only in the course of lowering.
  };
  Kind kind;
  uint32_t dimension = 0;
};

struct Collective {
  enum Kind : uint8_t { Reduce, InclusiveScan, ExclusiveScan };
  Kind kind;
  /// Add, Mul, And, Or, Xor, an integer minimum or maximum, FAdd, FMul, FMin or FMax.
  Op combine;
  /// The operand is a float that holds a half: round to half after each step.
  uint16_t is_half = 0;
  /// A power of two, or 0 for the whole subgroup.
  uint32_t cluster = 0;
};

/// What a kernel may ask of the device. Each active lane calls, in rising order; but see is_per_wave().
enum class Service : uint64_t {
  /// The format's address, then each component of each argument: an integer zero-extended, a float as a
  /// double's bits, a pointer as its address. Gives printf's result.
  Print,
  /// The work-item reached code that is marked unreachable, or a failed assertion that the operands describe.
  Unreachable,
  // The rest are used only by lowering.
  AllocationBase,  ///< Of the allocation that holds the given address.
  AllocationSize,  ///< Of the allocation at the given base.
  BarrierMismatch,
  WaveOrder,  ///< The wave that is to take the given turn in a phase.
  Yield,      ///< Let the other subgroups of the work-group run.
  Join,       ///< Wait for those that yielded.
};

/// Such a service is called once, for the first active lane, and its result is given to all.
constexpr bool is_per_wave(Service service) { return service >= Service::BarrierMismatch; }

/// What a shuffle reads from a lane that takes no part. As a half, float or double it is huge or NaN.
inline constexpr uint64_t kPoison = 0x7FAD'7EAD'7FAD'7EADULL;

template <class T>
constexpr uint64_t encode(T meaning) {
  return std::bit_cast<uint64_t>(meaning);
}

}  // namespace lockstep::isa
