#pragma once

#include "isa/analysis/ranges.hpp"
#include "isa/analysis/shapes.hpp"
#include "isa/builder.hpp"
#include "isa/lowering/lower.hpp"

// The steps of lower(), which gives their order, and what they share.

namespace lockstep::isa {

struct Lowering {
  const PreparedKernel& kernel;
  const Specialization& target;
  MemoryLayout layout;

  /// An input, or its value if that is known.
  Value input(Builder& b, uint32_t index, Type type = Type::I64) const;
};

/// Gives the kernel its scalar arguments, and writes ids and sizes in terms of the lane, the wave and the
/// group. Lanes that have no work-item return at once.
void lower_ids(Function& function, bool is_kernel, const Lowering& lowering);

/// Bounds on what lower_ids() leaves open.
LeafRange launch_ranges(const Lowering& lowering);

/// Turns each pointer into a base, a size and an offset. The base of a variable is left as its PtrToInt.
void lower_pointers(Module& module, Lowering& lowering);

/// Most pointers that are loaded point into an argument, or where the last one did, which arithmetic can tell
/// without a call for each lane.
void try_arguments_first(Function& function, const Lowering& lowering);

/// Decides comparisons, and does in 32 bits or without a sign what the ranges allow.
void narrow_by_ranges(Function& function, const LeafRange& leaves);

/// Sets Access::proved where the ranges allow, and a shuffle's immediate to a number that its lane is below.
void prove_bounds(Function& function, const LeafRange& leaves);

/// Gives each variable its place in a wave's frame.
void lay_out_private_memory(Module& module, Lowering& lowering);

void lower_subgroup_operations(Function& function, const Specialization& target);

/// An atomic on one address becomes a scan and a single atomic for the wave.
void combine_atomics(Function& function, const Shapes& shapes);

/// A counter that starts strided and moves in uniform steps becomes its start plus a uniform counter.
void split_inductions(Function& function, const Shapes& shapes);

/// Where each lane reads along a row of its own, unrolls the loop so that a lane's next few elements can be
/// read at once, in place of a gather for each.
RowWalks unroll_row_walks(Function& function, const Shapes& shapes);

/// By function: the headers of the loops that may be waiting for another subgroup. Callers come first.
std::vector<std::vector<BlockId>> find_polling_loops(const Module& module);

/// Makes those loops yield every so often.
void insert_yields(Module& module);

/// Makes every loop return from its function once input::StopFlag is set.
void insert_stops(Function& function);

/// Wraps the kernel in loops over work-groups, over the phases between barriers, and over waves.
void build_driver(Module& module, Lowering& lowering);

/// Gives a capture to each value that is used after a loop which lanes leave at different times.
void insert_captures(Function& function, const Shapes& shapes);

/// How a bool is held in the memory of the device.
inline constexpr Type kStoredBool = Type::I32;
constexpr unsigned stored_size(Type type) { return byte_size(type == Type::Bool ? kStoredBool : type); }

/// Reads and writes the device's own memory, which needs no check.
Value read_unchecked(Builder& b, Type type, Value base, Value offset);
void write_unchecked(Builder& b, Value base, Value offset, Value value);

/// The same for one of the words that `control` names.
Value read_control(Builder& b, uint32_t word);
void write_control(Builder& b, uint32_t word, Value value);

/// The lane's number, as an i32, and that times a stride, as an i64.
Value lane_index(Builder& b, unsigned width);
Value lane_offset(Builder& b, unsigned width, uint64_t stride);

}  // namespace lockstep::isa
