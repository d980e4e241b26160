#pragma once

#include <span>

#include "emulator/debug/expression/value.hpp"

// C's operators on values. Those on vectors work on each component. Every function throws an InputError for
// operands that do not suit.

namespace lockstep::debug {

/// An array becomes a pointer, and a class that only wraps a number, as sycl::id<1> does, becomes that.
Value decay(const Value& value, const Memory& memory);
bool is_true(const Value& value, const Memory& memory);
Value convert(const Value& value, const SourceType& type, const Memory& memory);

Value apply_unary(std::string_view op, const Value& operand, const Memory& memory);
/// Not for && and ||, which may leave an operand alone.
Value apply_binary(std::string_view op, const Value& left, const Value& right, const Memory& memory);

/// A member, also through a pointer, or a swizzle.
Value select_member(const Value& value, const std::string& name, const Memory& memory);
Value select_element(const Value& value, const Value& index, const Memory& memory);

/// A vector or an array from numbers and the components of vectors. One number stands for all.
Value gather(const SourceType& type, std::span<const Value> parts, const Memory& memory);

}  // namespace lockstep::debug
