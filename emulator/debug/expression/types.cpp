#include "emulator/debug/expression/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <mutex>

namespace lockstep::debug {
namespace {

using enum SourceType::Kind;

constexpr unsigned kDeepestBase = 16;
constexpr size_t kMostMembers = 10'000;

struct Scalar {
  SourceType type;
  std::string_view shader_prefix;  ///< Of the names of its vectors in GLSL.
  std::vector<std::string_view> other_names;
};

/// These and the made types are never destroyed, since a kernel may still run while its process exits.
const std::vector<Scalar>& scalars() {
  static const auto* const all = new std::vector<Scalar>{
      {{Opaque, "void", 0}},
      {{Bool, "bool", 1}, "bvec"},
      {{Signed, "char", 1}, "i8vec", {"signed char", "int8_t"}},
      {{Unsigned, "uchar", 1}, "u8vec", {"unsigned char", "uint8_t"}},
      {{Signed, "short", 2}, "i16vec", {"int16_t"}},
      {{Unsigned, "ushort", 2}, "u16vec", {"unsigned short", "uint16_t"}},
      {{Signed, "int", 4}, "ivec", {"signed", "int32_t"}},
      {{Unsigned, "uint", 4}, "uvec", {"unsigned", "unsigned int", "uint32_t"}},
      {{Signed, "long", 8}, "i64vec", {"long long", "int64_t", "ptrdiff_t", "intptr_t"}},
      {{Unsigned, "ulong", 8},
       "u64vec",
       {"unsigned long", "unsigned long long", "uint64_t", "size_t", "uintptr_t"}},
      {{Float, "half", 2}, "f16vec", {"float16_t"}},
      {{Float, "float", 4}, "vec"},
      {{Float, "double", 8}, "dvec"},
  };
  return *all;
}

const SourceType& made_type(TypeKind kind, const SourceType& element, uint64_t count, uint64_t size) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  static auto& made = *new std::map<std::tuple<TypeKind, const SourceType*, uint64_t>, SourceType>;
  const SourceType type{
      .kind = kind, .size = size, .element = &element, .count = count, .stride = element.size};
  return made.try_emplace({kind, &element, count}, type).first->second;
}

void add_members(const SourceType& type, uint64_t offset, unsigned depth,
                 std::vector<SourceType::Member>& all) {
  for (SourceType::Member member : type.resolved().members) {
    if (all.size() == kMostMembers) return;
    member.offset += offset;
    if (!member.name.empty()) {
      all.push_back(std::move(member));
    } else if (depth < kDeepestBase) {
      add_members(*member.type, member.offset, depth + 1, all);
    }
  }
}

/// As C declares `inner`, which may be empty, to be of this type.
std::string declaration(const SourceType& type, const std::string& inner) {
  const auto after = [&](const std::string& name) { return inner.empty() ? name : name + " " + inner; };
  if (!type.name.empty()) return after(type.name);
  switch (type.kind) {
    case Alias: return declaration(*type.element, inner);
    case Pointer: return declaration(*type.element, "*" + inner);
    case Reference: return declaration(*type.element, "&" + inner);
    case Vector: {
      const SourceType& element = type.element->resolved();
      return after(scalar_type(element.kind, element.size).name + std::to_string(type.count));
    }
    case Array:
      return declaration(*type.element,
                         fmt::format("{}[{}]", inner.starts_with('*') ? "(" + inner + ")" : inner,
                                     type.count != 0 ? std::to_string(type.count) : ""));
    case Struct: return after("struct {...}");
    default: return after(type.enumerators.empty() ? "void" : "enum {...}");
  }
}

}  // namespace

const SourceType& scalar_type(TypeKind kind, uint64_t size) {
  for (const Scalar& scalar : scalars()) {
    if (scalar.type.kind == kind && (scalar.type.size == size || kind == Bool)) return scalar.type;
  }
  return scalars().front().type;
}

const SourceType& pointer_to(const SourceType& type) { return made_type(Pointer, type, 0, sizeof(uint64_t)); }

const SourceType& array_of(const SourceType& type, uint64_t count) {
  return made_type(Array, type, count, count * type.size);
}

const SourceType& vector_of(const SourceType& type, uint64_t count) {
  return made_type(Vector, type, count, std::bit_ceil(count) * type.size);
}

const SourceType* built_in_type(std::string_view name) {
  for (const auto& [type, shader_prefix, other_names] : scalars()) {
    if (name == type.name || std::ranges::count(other_names, name) != 0) return &type;
    for (const unsigned count : {2, 3, 4, 8, 16}) {
      const auto is_named = [&](std::string_view stem) { return name == fmt::format("{}{}", stem, count); };
      if (type.kind != Opaque && (is_named(type.name) || is_named(shader_prefix)))
        return &vector_of(type, count);
    }
  }
  return nullptr;
}

std::vector<SourceType::Member> all_members(const SourceType& type) {
  std::vector<SourceType::Member> all;
  add_members(type, 0, 0, all);
  return all;
}

std::string type_name(const SourceType& type) { return declaration(type, ""); }

std::string type_definition(const SourceType& type) {
  const SourceType& plain = type.resolved();
  const std::string name = plain.name.empty() ? "" : plain.name + " ";
  if (plain.kind == Pointer || plain.kind == Reference)
    return type_definition(*plain.element) + (plain.kind == Pointer ? " *" : " &");
  if (!plain.enumerators.empty()) {
    std::vector<std::string> parts;
    parts.reserve(plain.enumerators.size());
    for (const auto& [value, label] : plain.enumerators)
      parts.push_back(fmt::format("{} = {}", label, value));
    return fmt::format("enum {}{{{}}}", name, fmt::join(parts, ", "));
  }
  if (plain.kind != Struct) return type_name(plain);
  std::string text = "struct " + name + "{\n";
  for (const SourceType::Member& member : all_members(plain)) {
    text += fmt::format("    {}{};\n", declaration(*member.type, member.name),
                        member.bits != 0 ? fmt::format(" : {}", member.bits) : "");
  }
  return text + "}";
}

}  // namespace lockstep::debug
