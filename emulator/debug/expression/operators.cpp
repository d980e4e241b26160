#include "emulator/debug/expression/operators.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "emulator/debug/error.hpp"
#include "emulator/debug/text.hpp"

namespace lockstep::debug {
namespace {

using enum SourceType::Kind;

constexpr unsigned kDeepestWrapper = 16;

/// What is inside a class of one member, however many such classes there are around it.
Value unwrap(Value value, const Memory& memory) {
  for (unsigned depth = 0; depth < kDeepestWrapper && value.kind() == Struct; ++depth) {
    const std::vector<SourceType::Member> members = all_members(*value.type);
    if (members.size() != 1) break;
    value = member_of(value, members[0], memory);
  }
  return value;
}

Value dereference(const Value& pointer, const Memory& memory) {
  if (pointer.kind() != Pointer) fail("A value of type {} is not a pointer.", type_name(*pointer.type));
  const SourceType& target = *pointer.plain_type().element;
  if (target.resolved().kind == Opaque)
    fail("What a {} points to is not known. Cast it first.", type_name(*pointer.type));
  return {&target, bits_of(pointer, memory)};
}

/// By C's usual arithmetic conversions.
const SourceType& common_type(const SourceType& a, const SourceType& b) {
  if (a.kind == Float || b.kind == Float)
    return scalar_type(Float, std::max(a.kind == Float ? a.size : 0, b.kind == Float ? b.size : 0));
  const uint64_t size = std::max<uint64_t>({a.size, b.size, 4});
  const auto is_unsigned = [&](const SourceType& type) { return type.kind > Signed && type.size == size; };
  return scalar_type(is_unsigned(a) || is_unsigned(b) ? Unsigned : Signed, size);
}

template <class Number>
std::optional<bool> compare(std::string_view op, Number a, Number b) {
  if (op == "==") return a == b;
  if (op == "!=") return a != b;
  if (op == "<") return a < b;
  if (op == "<=") return a <= b;
  if (op == ">") return a > b;
  if (op == ">=") return a >= b;
  return std::nullopt;
}

Value apply_to_reals(std::string_view op, const SourceType& type, double a, double b) {
  if (const auto holds = compare(op, a, b)) return truth(*holds);
  switch (op[0]) {
    case '+': return make_real(type, a + b);
    case '-': return make_real(type, a - b);
    case '*': return make_real(type, a * b);
    case '/': return make_real(type, a / b);
    default: fail("The operator {} needs integers.", op);
  }
}

/// 128 bits hold every operand, signed or not, and every quotient.
Value apply_to_integers(std::string_view op, const SourceType& type, __int128 a, __int128 b) {
  if (const auto holds = compare(op, a, b)) return truth(*holds);
  if (b == 0 && (op == "/" || op == "%")) fail("Division by zero.");
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  const unsigned shift = y % (8 * type.size);
  switch (op[0]) {
    case '+': return make_integer(type, x + y);
    case '-': return make_integer(type, x - y);
    case '*': return make_integer(type, x * y);
    case '/': return make_integer(type, static_cast<uint64_t>(a / b));
    case '%': return make_integer(type, static_cast<uint64_t>(a % b));
    case '&': return make_integer(type, x & y);
    case '|': return make_integer(type, x | y);
    case '^': return make_integer(type, x ^ y);
    case '<': return make_integer(type, x << shift);
    default: return make_integer(type, static_cast<uint64_t>(a >> shift));
  }
}

Value apply_to_pointer(std::string_view op, const Value& pointer, const Value& other, const Memory& memory) {
  const uint64_t address = bits_of(pointer, memory);
  const uint64_t operand = bits_of(other, memory);
  const uint64_t size = std::max<uint64_t>(pointer.plain_type().element->size, 1);
  if (other.kind() != Pointer)
    return make_integer(*pointer.type, op == "+" ? address + operand * size : address - operand * size);
  if (op == "+") fail("Two pointers cannot be added.");
  return make_integer(scalar_type(Signed, 8),
                      static_cast<int64_t>(address - operand) / static_cast<int64_t>(size));
}

Value apply_to_vectors(std::string_view op, const Value& left, const Value& right, const Memory& memory) {
  const SourceType& type = (left.kind() == Vector ? left : right).plain_type();
  const Value a = convert(left, type, memory);
  const Value b = convert(right, type, memory);
  std::vector<Value> results;
  results.reserve(type.count);
  for (uint64_t index = 0; index < type.count; ++index)
    results.push_back(apply_binary(op, element_of(a, index), element_of(b, index), memory));
  return gather(results.at(0).kind() == Bool ? vector_of(*results[0].type, type.count) : type, results,
                memory);
}

/// The components that a name such as `x`, `zyx`, `s0F` or `hi` picks; none if it is no such name.
std::vector<uint64_t> swizzle(std::string name, uint64_t count) {
  std::vector<uint64_t> picked;
  if (name == "lo" || name == "hi" || name == "even" || name == "odd") {
    const uint64_t half = (count + 1) / 2;
    for (uint64_t index = 0; index < half; ++index)
      picked.push_back(name == "lo"   ? index
                       : name == "hi" ? half + index
                                      : 2 * index + (name == "odd" ? 1 : 0));
    return picked;
  }
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  for (const std::string_view letters : {"xyzw", "rgba", "stpq", "0123456789abcdef"}) {
    const bool is_numbered = letters[0] == '0';
    picked.clear();
    for (const char letter : name.substr(is_numbered ? 1 : 0)) picked.push_back(letters.find(letter));
    if ((!is_numbered || name[0] == 's') &&
        std::ranges::all_of(picked, [&](uint64_t index) { return index < count; }))
      return picked;
  }
  return {};
}

}  // namespace

Value decay(const Value& value, const Memory& memory) {
  Value plain = follow_reference(value, memory);
  if (plain.kind() == Struct) {
    const Value inner = unwrap(plain, memory);
    if (inner.kind() == Array && inner.plain_type().count == 1) return element_of(inner, 0);
    return is_scalar(inner.kind()) || inner.kind() == Vector ? inner : plain;
  }
  if (plain.kind() == Array && plain.address)
    return make_integer(pointer_to(*plain.plain_type().element), *plain.address);
  return plain;
}

bool is_true(const Value& value, const Memory& memory) { return real_of(decay(value, memory), memory) != 0; }

Value convert(const Value& value, const SourceType& type, const Memory& memory) {
  const SourceType& target = type.resolved();
  if (&value.plain_type() == &target) return {.type = &type, .bytes = bytes_of(value, memory)};
  if (is_sequence(target.kind)) return gather(type, std::array{value}, memory);
  if (!is_scalar(target.kind))
    fail("A value of type {} cannot be converted to {}.", type_name(*value.type), type_name(type));
  const Value number = decay(value, memory);
  if (number.kind() == Float || target.kind == Float) return make_real(type, real_of(number, memory));
  return make_integer(type, bits_of(number, memory));
}

Value apply_unary(std::string_view op, const Value& operand, const Memory& memory) {
  if (op == "sizeof") return make_integer(size_type(), operand.plain_type().size);
  if (op == "&") {
    if (!operand.address) fail("The value is not in memory, so it has no address.");
    return make_integer(pointer_to(*operand.type), *operand.address);
  }
  if (op == "*") return dereference(decay(operand, memory), memory);
  if (op == "!") return truth(!is_true(operand, memory));
  return apply_binary(op == "~" ? "^" : "*", operand, make_integer(int_type(), op == "+" ? 1 : -1), memory);
}

Value apply_binary(std::string_view op, const Value& left, const Value& right, const Memory& memory) {
  if (op == "@") {
    const auto count = static_cast<int64_t>(bits_of(convert(right, scalar_type(Signed, 8), memory), memory));
    if (!left.address) fail("Only a value in memory can be extended with @.");
    if (count <= 0 || count > INT32_MAX) fail("The count after @ must be from 1 to {}.", INT32_MAX);
    if (left.type->size > static_cast<uint64_t>(INT64_MAX / count)) fail("That is more than all memory.");
    return {&array_of(*left.type, count), left.address};
  }
  const Value a = decay(left, memory);
  const Value b = decay(right, memory);
  if (a.kind() == Vector || b.kind() == Vector) return apply_to_vectors(op, a, b, memory);
  if (a.kind() == Pointer && b.kind() != Float && (op == "+" || op == "-"))
    return apply_to_pointer(op, a, b, memory);
  if (b.kind() == Pointer && a.kind() != Float && op == "+") return apply_to_pointer(op, b, a, memory);

  const bool is_shift = (op == "<<" || op == ">>") && b.kind() != Float;
  const SourceType& type = common_type(a.plain_type(), is_shift ? a.plain_type() : b.plain_type());
  if (type.kind == Float) {
    const auto real = [&](const Value& value) { return real_of(convert(value, type, memory), memory); };
    return apply_to_reals(op, type, real(a), real(b));
  }
  const auto wide = [&](const Value& value) -> __int128 {
    const uint64_t bits = bits_of(make_integer(type, bits_of(value, memory)), memory);
    return type.kind == Signed ? __int128{static_cast<int64_t>(bits)} : __int128{bits};
  };
  return apply_to_integers(op, type, wide(a), wide(b));
}

Value select_member(const Value& value, const std::string& name, const Memory& memory) {
  const Value whole = value.kind() == Pointer ? dereference(value, memory) : value;
  std::vector<std::string> names;
  for (const SourceType::Member& member : all_members(*whole.type)) {
    if (member.name == name) return follow_reference(member_of(whole, member, memory), memory);
    names.push_back(member.name);
  }
  // A SYCL vector is a class around its components.
  const Value vector = unwrap(whole, memory);
  const SourceType& type = vector.plain_type();
  const std::vector<uint64_t> picked =
      is_sequence(type.kind) ? swizzle(name, type.count) : std::vector<uint64_t>();
  if (picked.empty())
    fail("A value of type {} has no member named {}.{}", type_name(*whole.type), name,
         suggestion(name, names));
  if (picked.size() == 1) return element_of(vector, picked[0]);
  std::vector<Value> components;
  components.reserve(picked.size());
  for (const uint64_t index : picked) components.push_back(element_of(vector, index));
  return gather(vector_of(*type.element, picked.size()), components, memory);
}

Value select_element(const Value& value, const Value& index, const Memory& memory) {
  const Value number = decay(index, memory);
  if (!is_integer(number.kind())) fail("An index must be an integer, not a {}.", type_name(*index.type));
  Value sequence = unwrap(value, memory);
  // That is where a SYCL accessor keeps its pointer.
  for (const SourceType::Member& member : all_members(*value.type)) {
    if (member.name == "MData") sequence = member_of(value, member, memory);
  }
  if (is_sequence(sequence.kind()))
    return element_of(sequence, static_cast<int64_t>(bits_of(number, memory)));
  if (sequence.kind() != Pointer) fail("A value of type {} cannot be indexed.", type_name(*value.type));
  return dereference(apply_to_pointer("+", sequence, number, memory), memory);
}

Value gather(const SourceType& type, std::span<const Value> parts, const Memory& memory) {
  const SourceType& whole = type.resolved();
  std::vector<Value> components;
  for (const Value& part : parts) {
    const uint64_t count = is_sequence(part.kind()) ? std::min(part.plain_type().count, whole.count + 1) : 0;
    if (count == 0) components.push_back(part);
    for (uint64_t index = 0; index < count; ++index) components.push_back(element_of(part, index));
  }
  if (components.size() != 1 && components.size() != whole.count)
    fail("A value of type {} has {} elements.", type_name(type), whole.count);
  Value result{.type = &type, .bytes = std::string(whole.size, '\0')};
  for (uint64_t index = 0; index < whole.count; ++index) {
    const std::string bytes = convert(components[index % components.size()], *whole.element, memory).bytes;
    result.bytes.replace(index * whole.stride, bytes.size(), bytes);
  }
  return result;
}

}  // namespace lockstep::debug
