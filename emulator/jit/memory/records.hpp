#pragma once

#include "emulator/jit/wave.hpp"

// In memory, the fields of one lane lie together. In registers, each field is a vector across the lanes.

namespace lockstep::jit {

inline constexpr llvm::Align kUnaligned;
inline constexpr unsigned kCacheLine = 64;

/// What each lane reads or writes: some of the elements of a short record.
struct Record {
  llvm::Type* element;
  unsigned length;
  std::vector<unsigned> fields;
  Values data;               ///< For a write, a vector for each field.
  bool is_streamed = false;  ///< A read is prefetched, and a write bypasses the cache.

  bool is_write() const { return !data.empty(); }
  unsigned bytes() const { return element->getScalarSizeInBits() / 8; }
};

/// A vector for each field of records of `step` elements.
Values deinterleave(Wave& wave, llvm::Value* all, unsigned step);
/// Those of the fields that the record reads.
Values pick_fields(const Record& record, const Values& all);
/// What the lanes write, as records of `step` elements one after another. The gaps are zero.
llvm::Value* interleave(Wave& wave, const Record& record, unsigned step);

llvm::Constant* constant_mask(Wave& wave, unsigned count, const std::function<bool(unsigned)>& is_on);

/// Reads or, if there is `data`, writes the chosen elements from `start` on.
llvm::Value* move_elements(Wave& wave, llvm::Type* element, llvm::Value* start, llvm::Value* chosen,
                           llvm::Value* data = nullptr);

/// For a read of these bytes, from which the next waves will most likely read on.
void prefetch_ahead(Wave& wave, llvm::Value* start, unsigned bytes);

}  // namespace lockstep::jit
