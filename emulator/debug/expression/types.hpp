#pragma once

#include <string_view>

#include "frontend/debug_info.hpp"

// The types that expressions make for themselves, and the names of all types.

namespace lockstep::debug {

using frontend::SourceType;
using TypeKind = SourceType::Kind;

const SourceType& scalar_type(TypeKind kind, uint64_t size);
const SourceType& pointer_to(const SourceType& type);
const SourceType& array_of(const SourceType& type, uint64_t count);
const SourceType& vector_of(const SourceType& type, uint64_t count);
/// Such as "uint", "unsigned short", "float4" or "uvec3". Null if it is none of these.
const SourceType* built_in_type(std::string_view name);

inline const SourceType& int_type() { return scalar_type(TypeKind::Signed, 4); }
inline const SourceType& size_type() { return scalar_type(TypeKind::Unsigned, 8); }

inline bool is_integer(TypeKind kind) { return kind >= TypeKind::Bool && kind <= TypeKind::Unsigned; }
inline bool is_scalar(TypeKind kind) { return kind >= TypeKind::Bool && kind <= TypeKind::Pointer; }
inline bool is_sequence(TypeKind kind) { return kind == TypeKind::Vector || kind == TypeKind::Array; }

/// A struct's members, with those of its bases and of its anonymous members in their place.
std::vector<SourceType::Member> all_members(const SourceType& type);

std::string type_name(const SourceType& type);
/// Looks through aliases, and lists the members of a struct or an enum.
std::string type_definition(const SourceType& type);

}  // namespace lockstep::debug
