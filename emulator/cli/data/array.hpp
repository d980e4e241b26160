#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "emulator/cli/data/element_type.hpp"

namespace lockstep::cli {

using Shape = std::vector<uint64_t>;

/// Numbers in row-major order. A struct counts as a last axis of bytes.
struct Array {
  ElementType type = kByte;
  Shape shape;
  std::string bytes;
  /// If a .npy file had a struct or a complex number for the last axis: its dtype, kept for saving.
  std::string compound_dtype;
  bool is_undefined = false;  ///< Its zeros are to count as uninitialised.

  bool holds_structs() const { return compound_dtype.starts_with('['); }
  size_t count() const { return bytes.size() / type.size; }
  Number get(size_t index) const { return type.load(&bytes[index * type.size]); }
  void set(size_t index, Number value) { type.store(&bytes[index * type.size], value); }

  /// "float[16][4]"
  std::string describe() const;
  /// "[3][1]", for the element at `index`.
  std::string subscripts(size_t index) const;
};

/// Throws an InputError if the result would not fit in 64 bits.
uint64_t size_in_bytes(const Shape& shape, uint64_t item_size);

/// A heading, then rows of aligned numbers. Unless `in_full`, the middle of a long array is left out.
std::string format_array(std::string_view name, const Array& array, bool in_full);

}  // namespace lockstep::cli
