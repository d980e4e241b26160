#pragma once

#include <string>

#include "emulator/cli/data/python_literal.hpp"
#include "emulator/cli/data/structs.hpp"

// The parts of a .npy header that say what the data is. Bad ones throw an InputError.

namespace lockstep::cli {

Shape parse_shape(const PythonLiteral& tuple);

/// What each position of a file's shape holds: a number, a complex number or a struct.
class Dtype {
 public:
  /// The text of the literal must outlive this.
  explicit Dtype(PythonLiteral literal);

  /// A struct is an axis of bytes, and a complex number is one of two floats.
  const ElementType& type() const { return type_; }
  const Shape& shape() const { return shape_; }
  /// For Array::compound_dtype, once the data is little-endian.
  std::string compound_text() const;

  /// Takes memory in proportion to the size of one item, so check first that the data holds one.
  StructLayout layout() const;
  /// `items` must be a whole number of them.
  void make_little_endian(std::string& items) const;

 private:
  PythonLiteral literal_;
  ElementType type_ = kByte;
  Shape shape_;
};

}  // namespace lockstep::cli
