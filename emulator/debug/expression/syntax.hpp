#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "emulator/debug/expression/value.hpp"

namespace lockstep::debug {

/// An expression of C, with OpenCL's swizzles and gdb's `@` and `$`.
struct Expression {
  enum class Kind {
    Literal,
    Name,
    Call,
    Member,
    Index,
    Unary,
    Binary,
    Conditional,
    Assignment,  ///< `text` is the operator before the equals sign, if any.
    Cast,
    Vector,  ///< Of `value.type`, from its operands.
  };
  Kind kind = Kind::Literal;
  std::string text;  ///< A name or an operator.
  std::vector<Expression> operands;
  Value value;  ///< A literal, or only the type of a cast or a vector.
};

/// Gives the program's own type of this name, or null.
using TypeFinder = std::function<const SourceType*(const std::string& name)>;

/// Throws an InputError. The name of a type by itself gives a cast with no operand.
Expression parse_expression(std::string_view text, const TypeFinder& find_type = {});

/// The parts between the commas that are in no brackets.
std::vector<std::string> split_list(std::string_view text);

}  // namespace lockstep::debug
