#include "frontend/spirv/arithmetic.hpp"
#include "frontend/spirv/shader/shader.hpp"

// A matrix is an array of columns, so its scalars are in column-major order whatever its layout in memory.

namespace lockstep::frontend::spirv {
namespace {

struct Matrix {
  size_t columns() const { return scalars.size() / rows; }
  Value at(size_t row, size_t column) const { return scalars[column * rows + row]; }

  Values column(size_t index) const {
    return {scalars.begin() + index * rows, scalars.begin() + (index + 1) * rows};
  }

  Matrix transposed() const {
    Matrix result{.rows = columns()};
    for (size_t row = 0; row < rows; ++row) {
      for (size_t index = 0; index < columns(); ++index) result.scalars.push_back(at(row, index));
    }
    return result;
  }

  Matrix without(size_t row, size_t column) const {
    Matrix result{.rows = rows - 1};
    for (size_t index = 0; index < scalars.size(); ++index) {
      if (index % rows != row && index / rows != column) result.scalars.push_back(scalars[index]);
    }
    return result;
  }

  Values scalars;
  size_t rows;
};

/// A vector counts as one column.
Matrix matrix_of(Emitter& e, Id id) {
  const Type& type = e.type_of_id(id);
  const Type& column = type.kind == Type::Array ? *type.element : type;
  if (column.kind != Type::Vector) invalid("%{} is used as a matrix or a vector but is neither", id);
  return {e.values(id), column.count};
}

Values multiply(Emitter& e, const Matrix& left, const Matrix& right) {
  if (left.columns() != right.rows) invalid("the shapes of two factors do not fit");
  const Matrix rows = left.transposed();
  Values product;
  for (size_t column = 0; column < right.columns(); ++column) {
    for (size_t row = 0; row < left.rows; ++row)
      product.push_back(dot_product(e, rows.column(row), right.column(column)));
  }
  return product;
}

Matrix widened(Emitter& e, const Values& scalars, size_t side) {
  if (side > 4 || scalars.size() != side * side) invalid("a matrix is not square, or is too large");
  Matrix matrix{scalars, side};
  for (Value& scalar : matrix.scalars) scalar = e.from_half(scalar);
  return matrix;
}

Value expand(Emitter& e, const Matrix& matrix);

Value cofactor(Emitter& e, const Matrix& matrix, size_t row, size_t column) {
  const Value minor = expand(e, matrix.without(row, column));
  return (row + column) % 2 == 0 ? minor : e.unary(Op::FNeg, minor);
}

/// Laplace's expansion along the first column.
Value expand(Emitter& e, const Matrix& matrix) {
  if (matrix.rows == 1) return matrix.scalars[0];
  const auto term = [&](size_t row) {
    return e.binary(Op::FMul, matrix.at(row, 0), cofactor(e, matrix, row, 0));
  };
  Value sum = term(0);
  for (size_t row = 1; row < matrix.rows; ++row) sum = e.binary(Op::FAdd, sum, term(row));
  return sum;
}

}  // namespace

Value determinant(Emitter& e, const Values& matrix, size_t side) {
  return e.to_half_if(e.type_of(matrix.at(0)), expand(e, widened(e, matrix, side)));
}

Values inverse(Emitter& e, const Values& matrix, size_t side) {
  const Matrix wide = widened(e, matrix, side);
  const Value divisor = expand(e, wide);
  Values result;
  for (size_t index = 0; index < matrix.size(); ++index) {
    const Value quotient = e.binary(Op::FDiv, cofactor(e, wide, index / side, index % side), divisor);
    result.push_back(e.to_half_if(e.type_of(matrix[0]), quotient));
  }
  return result;
}

bool translate_matrix(Emitter& e, const Instruction& instruction) {
  const auto operand = [&](size_t index) { return matrix_of(e, instruction[index]); };
  const auto define_product = [&](bool transposes_left, bool transposes_right) {
    const Matrix left = transposes_left ? operand(0).transposed() : operand(0);
    e.define(instruction, multiply(e, left, transposes_right ? operand(1).transposed() : operand(1)));
  };
  switch (instruction.op) {
    case OpTranspose: e.define(instruction, operand(0).transposed().scalars); break;
    case OpMatrixTimesVector:
    case OpMatrixTimesMatrix: define_product(false, false); break;
    case OpVectorTimesMatrix: define_product(true, false); break;
    case OpOuterProduct: define_product(false, true); break;
    case OpMatrixTimesScalar:
      e.define_each(instruction, instruction.first(2),
                    [&](const Values& x) { return dot_product(e, {x[0]}, {x[1]}); });
      break;
    default: return false;
  }
  return true;
}

}  // namespace lockstep::frontend::spirv
