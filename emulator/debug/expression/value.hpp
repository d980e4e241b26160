#pragma once

#include <optional>
#include <string>

#include "emulator/debug/expression/types.hpp"

// Every function here throws an InputError for what cannot be done.

namespace lockstep::debug {

/// The memory that a work-item may reach.
class Memory {
 public:
  /// The bytes from an address to the end of its allocation; 0 if it is in none.
  virtual uint64_t room(uint64_t address) const = 0;
  virtual std::string read(uint64_t address, uint64_t size) const = 0;
  virtual void write(uint64_t address, std::string_view bytes) const = 0;

 protected:
  ~Memory() = default;
};

/// An object in memory, which is read only when its bytes are needed; or else the bytes themselves.
struct Value {
  const SourceType& plain_type() const { return type->resolved(); }
  TypeKind kind() const { return plain_type().kind; }

  const SourceType* type = nullptr;
  std::optional<uint64_t> address;
  std::string bytes;
  bool is_read_only = false;
};

/// From an integer or an address, or from a real number, converted as C does.
Value make_integer(const SourceType& type, uint64_t bits);
Value make_real(const SourceType& type, double number);
inline Value truth(bool holds) { return make_integer(scalar_type(TypeKind::Bool, 1), holds ? 1 : 0); }

std::string bytes_of(const Value& value, const Memory& memory);
/// A scalar's bits, extended as its sign asks.
uint64_t bits_of(const Value& value, const Memory& memory);
double real_of(const Value& value, const Memory& memory);

/// A reference stands for its target.
Value follow_reference(Value value, const Memory& memory);
/// How many elements a vector or an array has. One of no stated length fills the rest of its allocation.
uint64_t length_of(const Value& sequence, const Memory& memory);
Value element_of(const Value& sequence, int64_t index);
Value member_of(const Value& composite, const SourceType::Member& member, const Memory& memory);

/// `format` is one of gdb's letters, or 0. In brief, a struct or an array is left out.
enum class Detail { Brief, Nested, Full };
std::string format_value(const Value& value, const Memory& memory, char format = 0,
                         Detail detail = Detail::Nested);
/// The same, but where that would throw, this gives the reason in angle brackets.
std::string describe(const Value& value, const Memory& memory, Detail detail);

}  // namespace lockstep::debug
