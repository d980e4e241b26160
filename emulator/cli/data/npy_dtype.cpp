#include "emulator/cli/data/npy_dtype.hpp"

#include <algorithm>

#include "emulator/cli/error.hpp"
#include "emulator/cli/text.hpp"

namespace lockstep::cli {
namespace {

using Kind = PythonLiteral::Kind;
using Member = StructLayout::Member;

constexpr size_t kMostAxes = 64;

/// A dtype without fields, such as '<f4'.
struct TypeCode {
  ElementType type = kByte;
  uint64_t count = 1;  ///< Two for a complex number; the length of a string.
  bool is_big_endian = false;
  bool is_number = true;
};

[[noreturn]] void reject_dtype(std::string_view dtype) {
  reject("dtype '{}' has no counterpart in OpenCL C", dtype);
}

TypeCode parse_type_code(std::string_view dtype) {
  const size_t position = dtype.find_first_not_of("<>|=");
  if (position > 1) reject_dtype(dtype);
  const char letter = dtype[position];
  const auto size = parse_whole<uint64_t>(dtype.substr(position + 1));
  if (!size) reject_dtype(dtype);
  if (letter == 'b' && size == 1) return {};
  if (letter == 'S' || letter == 'V') return {.count = *size, .is_number = false};
  const bool is_complex = letter == 'c' && *size % 2 == 0;
  const auto type = is_complex ? ElementType::of(ElementType::Kind::Float, *size / 2)
                               : ElementType::of(ElementType::Kind{letter}, *size);
  if (!type) reject_dtype(dtype);
  return {*type, is_complex ? 2U : 1U, dtype.starts_with('>')};
}

/// An entry of a struct's list: (name, dtype) or (name, dtype, shape).
struct Field {
  explicit Field(const PythonLiteral& tuple) {
    if (tuple.items.size() < 2) reject_dtype(tuple.text);
    is_padding = tuple.items[0].text.empty();
    dtype = &tuple.items[1];
    if (tuple.items.size() > 2) count = size_in_bytes(parse_shape(tuple.items[2]), 1);
  }

  bool is_padding;
  const PythonLiteral* dtype;
  uint64_t count = 1;
};

/// NumPy lists padding as fields too, so the sizes simply add up.
uint64_t size_of(const PythonLiteral& dtype) {
  if (dtype.kind != Kind::Sequence) {
    const TypeCode code = parse_type_code(dtype.text);
    return code.count * code.type.size;
  }
  uint64_t size = 0;
  for (const PythonLiteral& tuple : dtype.items) {
    const Field field(tuple);
    if (__builtin_add_overflow(size, size_in_bytes({field.count}, size_of(*field.dtype)), &size))
      reject_dtype(dtype.text);
  }
  return size;
}

enum class Wanted { All, BigEndian };

/// The numbers in `count` items, with the structs among them flattened.
std::vector<Member> list_members(const PythonLiteral& dtype, uint64_t count, Wanted wanted) {
  const uint64_t size = size_of(dtype);
  if (size == 0 || count == 0) return {};
  if (dtype.kind != Kind::Sequence) {
    const TypeCode code = parse_type_code(dtype.text);
    if (wanted == Wanted::BigEndian && !code.is_big_endian) return {};
    return {{0, code.type, count * code.count}};
  }
  std::vector<Member> members;
  uint64_t offset = 0;
  for (const PythonLiteral& tuple : dtype.items) {
    const Field field(tuple);
    for (const Member& inner : list_members(*field.dtype, field.is_padding ? 0 : field.count, wanted))
      members.push_back({offset + inner.offset, inner.type, inner.count});
    offset += field.count * size_of(*field.dtype);
  }
  const size_t in_each = members.size();
  for (size_t index = in_each; index < in_each * count; ++index) {
    const Member before = members[index - in_each];
    members.push_back({before.offset + size, before.type, before.count});
  }
  return members;
}

/// `copy` holds the text of `original`, of which `dtype` is a part.
void mark_little_endian(const PythonLiteral& dtype, std::string_view original, std::string& copy) {
  if (dtype.text.starts_with('>')) copy[dtype.text.data() - original.data()] = '<';
  if (dtype.kind != Kind::Sequence) return;
  for (const PythonLiteral& tuple : dtype.items) mark_little_endian(*Field(tuple).dtype, original, copy);
}

}  // namespace

Shape parse_shape(const PythonLiteral& tuple) {
  if (tuple.kind != Kind::Sequence) reject("the shape is malformed");
  if (tuple.items.size() > kMostAxes) reject("the shape has more than {} axes", kMostAxes);
  Shape shape;
  for (const PythonLiteral& item : tuple.items) {
    // Python 2 wrote long integers with a suffix.
    const auto extent = parse_whole<uint64_t>(item.text.substr(0, item.text.find('L')));
    if (!extent) reject("the shape is malformed");
    shape.push_back(*extent);
  }
  return shape;
}

Dtype::Dtype(PythonLiteral literal) : literal_(std::move(literal)) {
  if (literal_.kind == Kind::Sequence) {
    shape_ = {size_of(literal_)};
    return;
  }
  const TypeCode code = parse_type_code(literal_.text);
  if (!code.is_number) reject_dtype(literal_.text);
  type_ = code.type;
  if (code.count > 1) shape_ = {code.count};
}

std::string Dtype::compound_text() const {
  if (shape_.empty()) return {};
  if (literal_.kind != Kind::Sequence) return fmt::format("'<c{}'", size_of(literal_));
  std::string text(literal_.text);
  mark_little_endian(literal_, literal_.text, text);
  return text;
}

StructLayout Dtype::layout() const { return {size_of(literal_), list_members(literal_, 1, Wanted::All)}; }

void Dtype::make_little_endian(std::string& items) const {
  if (items.empty()) return;
  const uint64_t size = size_of(literal_);
  for (const Member& member : list_members(literal_, 1, Wanted::BigEndian)) {
    for (uint64_t start = member.offset; start < items.size(); start += size) {
      for (uint64_t index = 0; index < member.count; ++index) {
        char* number = &items[start + index * member.type.size];
        std::reverse(number, number + member.type.size);
      }
    }
  }
}

}  // namespace lockstep::cli
