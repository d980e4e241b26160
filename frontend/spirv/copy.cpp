#include "frontend/spirv/copy.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace lockstep::frontend::spirv {
namespace {

using enum isa::Type;

/// A copy of more scalars than this is a loop.
constexpr size_t kMaxPieces = 256;

struct Piece {
  isa::Type type;
  uint64_t offset;
};

/// The widest integer whose size divides all of the numbers that were or-ed into `multiples`.
isa::Type widest_unit(uint64_t multiples) { return isa::integer_type(1U << std::countr_zero(multiples | 8)); }

/// A bool is moved as the byte that holds it.
isa::Type stored_type(const Type& leaf) { return leaf.scalar == Bool ? I8 : leaf.scalar; }

/// The bytes of a constant global, from some offset on.
class KnownBytes {
 public:
  KnownBytes(Emitter& e, const Pointer& from, uint64_t size) {
    const isa::Instruction* base = &e.function[from.address];
    std::optional<uint64_t> offset = 0;
    if (base->op == Op::Offset) {
      offset = e.function.constant_bits(base->operands[1]);
      base = &e.function[base->operands[0]];
    }
    if (base->op != Op::Global || !offset) return;
    const isa::Global& global = e.unit.object.module.globals[base->immediate];
    const bool is_inside = *offset <= global.size && size <= global.size - *offset;
    is_known_ = global.space == Space::Constant && global.relocations.empty() && is_inside;
    if (is_known_ && *offset < global.data.size()) data_ = std::span(global.data).subspan(*offset);
  }

  bool is_known() const { return is_known_; }
  bool is_zero() const { return is_known_ && data_.empty(); }
  Value value(Emitter& e, Piece piece) const {
    uint64_t bits = 0;
    if (piece.offset < data_.size()) {
      std::memcpy(&bits, &data_[piece.offset],
                  std::min<size_t>(byte_size(piece.type), data_.size() - piece.offset));
    }
    return piece.type == Ptr ? e.reinterpret(e.i64(bits), Ptr) : e.constant(piece.type, bits);
  }

 private:
  bool is_known_ = false;
  std::span<const uint8_t> data_;  // The rest is zero.
};

/// What the copied bytes hold, as far as the types that the pointers had before their casts tell.
const Type* content_type(const Pointer& to, const Pointer& from) {
  // A cast to char says nothing, and neither does the array of zero bytes that stands for a memset.
  const auto is_telling = [](const Type* type) {
    while (type != nullptr && type->kind == Type::Array) type = type->element;
    return type != nullptr && type->size > 1;
  };
  const bool prefers_source = from.access.space == Space::Private && to.access.space != Space::Private;
  const Type* first = prefers_source ? from.origin : to.origin;
  const Type* second = prefers_source ? to.origin : from.origin;
  const Type* type = is_telling(first) ? first : is_telling(second) ? second : nullptr;
  while (type != nullptr && type->kind == Type::Array) type = type->element;
  return type;
}

/// Covers every byte, padding included, since a union's other members live there. Empty if it takes too many.
std::vector<Piece> plan_pieces(const Type* content, uint64_t size, uint64_t alignment) {
  if (size > kMaxPieces * sizeof(uint64_t)) return {};
  std::vector<Piece> pieces;
  uint64_t covered = 0;
  const auto fill_to = [&](uint64_t end) {
    while (covered < end) {
      pieces.push_back({widest_unit(alignment | covered | std::bit_floor(end - covered)), covered});
      covered += byte_size(pieces.back().type);
    }
  };
  if (content != nullptr && content->scalar_count <= kMaxPieces) {
    for (uint64_t start = 0; start < size; start += content->size) {
      const auto add = [&](const Type& leaf, uint64_t offset) {
        if (offset + leaf.size > size) return;
        fill_to(offset);
        pieces.push_back({stored_type(leaf), offset});
        covered = offset + leaf.size;
      };
      content->for_each_scalar(add, start);
    }
  }
  fill_to(size);
  return pieces.size() <= kMaxPieces ? pieces : std::vector<Piece>{};
}

void copy_in_loops(Emitter& e, const Pointer& to, const Pointer& from, Value size, isa::Type unit,
                   bool is_zero) {
  const auto copy_range = [&](Value first, Value end, isa::Type type) {
    e.loop(first, end, e.i64(1), [&](Value index) {
      const uint64_t stride = byte_size(type);
      const Value value = is_zero ? e.constant(type, 0) : e.read(type, e.element(from, index, stride));
      Pointer target = e.element(to, index, stride);
      target.access.marks |= isa::Access::Piece;
      e.write(target, value);
    });
  };
  const Value units = e.with_constant(Op::UDiv, size, byte_size(unit));
  copy_range(e.i64(0), units, unit);
  const Value copied = e.with_constant(Op::Mul, units, byte_size(unit));
  if (copied != size) copy_range(copied, size, I8);
}

}  // namespace

void copy_memory(Emitter& e, const Pointer& to, const Pointer& from, Value size, uint64_t alignment) {
  const std::optional<uint64_t> known_size = e.function.constant_bits(size);
  if (known_size == 0U) return;
  const Type* content = content_type(to, from);
  const KnownBytes source(e, from, known_size.value_or(~uint64_t{0}));
  const std::vector<Piece> pieces =
      known_size ? plan_pieces(content, *known_size, alignment) : std::vector<Piece>{};
  if (pieces.empty()) {
    const bool is_uniform = content != nullptr && content->component().is_scalar();
    const isa::Type unit = is_uniform ? stored_type(content->component()) : widest_unit(alignment);
    return copy_in_loops(e, to, from, size, unit, source.is_zero());
  }
  Values values;
  for (const Piece piece : pieces) {
    values.push_back(source.is_known() ? source.value(e, piece)
                                       : e.read(piece.type, e.offset(from, piece.offset)));
  }
  for (size_t index = 0; index < pieces.size(); ++index)
    e.write(e.offset(to, pieces[index].offset), values[index]);
}

void store_value(Emitter& e, const Pointer& to, Id value) {
  const Type& type = e.type_of_id(value);
  // Elsewhere the gaps between its scalars may belong to something else.
  const bool is_own = to.access.space == Space::Private || to.access.space == Space::Local;
  if (!is_own || !e.unit.is_constant(value) || type.scalar_count <= kMaxPieces || to.layout_of(type) != &type)
    return e.write(to, type, e.values(value));
  copy_memory(e, to, e.table(value), e.i64(type.size), type.alignment);
}

}  // namespace lockstep::frontend::spirv
