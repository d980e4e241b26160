#include "emulator/debug/expression/value.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>
#include <utility>

#include "emulator/debug/error.hpp"
#include "isa/evaluate.hpp"

namespace lockstep::debug {
namespace {

using enum SourceType::Kind;

constexpr size_t kMostElements = 200;
constexpr size_t kFewestRepeats = 10;
constexpr size_t kMostText = 1 << 16;
constexpr unsigned kDeepest = 20;

Value with_bits(const SourceType& type, uint64_t bits) {
  return {.type = &type,
          .bytes = {reinterpret_cast<const char*>(&bits), std::min<size_t>(type.size, sizeof bits)}};
}

uint64_t extend(uint64_t bits, unsigned width, bool is_signed) {
  bits <<= 64 - width;
  return is_signed ? static_cast<int64_t>(bits) >> (64 - width) : bits >> (64 - width);
}

Value part_of(const Value& whole, const SourceType& type, uint64_t offset) {
  if (whole.address) return {&type, *whole.address + offset, {}, whole.is_read_only};
  if (offset > whole.bytes.size() || type.size > whole.bytes.size() - offset)
    fail("There is no such element.");
  return {.type = &type, .bytes = whole.bytes.substr(offset, type.size)};
}

class Formatter {
 public:
  Formatter(const Memory& memory, char format) : memory_(memory), format_(format) {}

  std::string text(const Value& value, unsigned depth) {
    const SourceType& type = value.plain_type();
    if (is_scalar(type.kind)) return scalar(value);
    if (type.kind == Opaque) return fmt::format("<{}>", type_name(*value.type));
    if (depth == kDeepest || written_ > kMostText) return "{...}";
    if (type.kind == Reference) {
      const Value target = follow_reference(value, memory_);
      return memory_.room(*target.address) != 0 ? text(target, depth + 1) : "<unbound reference>";
    }
    const std::vector<SourceType::Member> members = all_members(type);
    // SYCL's ids, vectors and halves read better without the classes around their numbers.
    if (members.size() == 1 && (type.name.starts_with("sycl::") || type.name.starts_with("std::array<")))
      return text(member_of(value, members[0], memory_), depth + 1);
    std::vector<std::string> parts;
    if (is_sequence(type.kind)) parts = elements(value, depth + 1);
    for (const SourceType::Member& member : members)
      parts.push_back(member.name + " = " + text(member_of(value, member, memory_), depth + 1));
    written_ += parts.size();
    return fmt::format("{{{}}}", fmt::join(parts, ", "));
  }

 private:
  std::vector<std::string> elements(const Value& sequence, unsigned depth) {
    const uint64_t length = length_of(sequence, memory_);
    const auto bytes = [&](uint64_t index) { return bytes_of(element_of(sequence, index), memory_); };
    std::vector<std::string> parts;
    uint64_t index = 0;
    while (index < length && parts.size() < kMostElements) {
      uint64_t end = index + 1;
      if (sequence.kind() == Array) {
        for (const std::string first = bytes(index); end < length && !first.empty() && bytes(end) == first;)
          ++end;
      }
      parts.push_back(text(element_of(sequence, index), depth));
      if (end - index < kFewestRepeats) {
        ++index;
      } else {
        parts.back() += fmt::format(" <repeats {} times>", end - std::exchange(index, end));
      }
    }
    if (index < length) parts.back() += "...";
    return parts;
  }

  std::string scalar(const Value& value) const {
    const SourceType& type = value.plain_type();
    const uint64_t bits = bits_of(value, memory_);
    const unsigned width = 8 * type.size;
    const uint64_t raw = extend(bits, width, false);
    const uint64_t whole = type.kind == Float
                               ? bits_of(make_real(scalar_type(Signed, 8), real_of(value, memory_)), memory_)
                               : bits;
    switch (format_) {
      case 'a':
      case 'x': return fmt::format("{:#x}", raw);
      case 'z': return fmt::format("0x{:0{}x}", raw, width / 4);
      case 'o': return fmt::format("{:#o}", raw);
      case 't': return fmt::format("{:b}", raw);
      case 'd':
        return fmt::to_string(static_cast<int64_t>(type.kind == Float ? whole : extend(bits, width, true)));
      case 'u': return fmt::to_string(type.kind == Float ? whole : raw);
      case 'c': {
        const auto letter = static_cast<unsigned char>(whole);
        return std::isprint(letter) ? fmt::format("{} '{:c}'", +letter, letter)
                                    : fmt::format("{0} '\\{0:03o}'", +letter);
      }
      default: break;
    }
    if (const auto named = type.enumerators.find(bits); named != type.enumerators.end()) return named->second;
    switch (type.kind) {
      case Bool: return bits == 0 ? "false" : "true";
      case Signed: return fmt::to_string(static_cast<int64_t>(bits));
      case Pointer: return fmt::format("{:#x}", bits);
      case Float: {
        const double number = real_of(value, memory_);
        if (type.size == 2) return fmt::format("{:.5g}", number);
        return type.size == 4 ? fmt::to_string(static_cast<float>(number)) : fmt::to_string(number);
      }
      default: return fmt::to_string(bits);
    }
  }

  const Memory& memory_;
  char format_;
  size_t written_ = 0;
};

}  // namespace

Value make_integer(const SourceType& type, uint64_t bits) {
  const TypeKind kind = type.resolved().kind;
  if (kind == Float) return make_real(type, static_cast<double>(static_cast<int64_t>(bits)));
  return with_bits(type, kind == Bool && bits != 0 ? 1 : bits);
}

Value make_real(const SourceType& type, double number) {
  const SourceType& plain = type.resolved();
  const auto bits = std::bit_cast<uint64_t>(number);
  if (plain.kind == Bool) return with_bits(type, number != 0 ? 1 : 0);
  if (plain.kind != Float)
    return with_bits(type, isa::evaluate(number < 0 ? isa::Op::FToS : isa::Op::FToU, isa::Type::I64,
                                         isa::Type::F64, {bits}));
  if (plain.size == 2)
    return with_bits(type, isa::evaluate(isa::Op::FloatToHalf, isa::Type::I16, isa::Type::F64, {bits}));
  return with_bits(type, plain.size == 4 ? std::bit_cast<uint32_t>(static_cast<float>(number)) : bits);
}

std::string bytes_of(const Value& value, const Memory& memory) {
  return value.address ? memory.read(*value.address, value.plain_type().size) : value.bytes;
}

uint64_t bits_of(const Value& value, const Memory& memory) {
  const SourceType& type = value.plain_type();
  if (!is_scalar(type.kind) && type.kind != Reference)
    fail("A number is needed, not a value of type {}.", type_name(*value.type));
  uint64_t bits = 0;
  bytes_of(value, memory).copy(reinterpret_cast<char*>(&bits), sizeof bits);
  return extend(bits, 8 * type.size, type.kind == Signed);
}

double real_of(const Value& value, const Memory& memory) {
  const SourceType& type = value.plain_type();
  uint64_t bits = bits_of(value, memory);
  if (type.kind == Signed) return static_cast<double>(static_cast<int64_t>(bits));
  if (type.kind != Float) return static_cast<double>(bits);
  if (type.size == 8) return std::bit_cast<double>(bits);
  if (type.size == 2) bits = isa::evaluate(isa::Op::HalfToFloat, isa::Type::F32, isa::Type::I16, {bits});
  return std::bit_cast<float>(static_cast<uint32_t>(bits));
}

Value follow_reference(Value value, const Memory& memory) {
  if (value.kind() != Reference) return value;
  return {value.plain_type().element, bits_of(value, memory)};
}

uint64_t length_of(const Value& sequence, const Memory& memory) {
  const SourceType& type = sequence.plain_type();
  if (type.count != 0 || !sequence.address || type.stride == 0) return type.count;
  return memory.room(*sequence.address) / type.stride;
}

Value element_of(const Value& sequence, int64_t index) {
  const SourceType& type = sequence.plain_type();
  return part_of(sequence, *type.element, static_cast<uint64_t>(index) * type.stride);
}

Value member_of(const Value& composite, const SourceType::Member& member, const Memory& memory) {
  Value value = part_of(composite, *member.type, member.offset);
  if (member.bits == 0) return value;
  return with_bits(*member.type,
                   extend(bits_of(value, memory) >> member.first_bit, member.bits, value.kind() == Signed));
}

std::string format_value(const Value& value, const Memory& memory, char format, Detail detail) {
  const TypeKind kind = value.kind();
  if (detail == Detail::Brief && !is_scalar(kind) && kind != Vector) return "...";
  const std::string text = Formatter(memory, format).text(value, 0);
  const bool names_type = detail == Detail::Full && kind == Pointer && format == 0;
  return names_type ? fmt::format("({}) {}", type_name(*value.type), text) : text;
}

std::string describe(const Value& value, const Memory& memory, Detail detail) {
  try {
    return format_value(follow_reference(value, memory), memory, 0, detail);
  } catch (const InputError& error) {
    return fmt::format("<{}>", error.what());
  }
}

}  // namespace lockstep::debug
