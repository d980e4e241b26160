#include "frontend/spirv/struct_layout.hpp"

#include <fmt/core.h>

namespace lockstep::frontend::spirv {
namespace {

constexpr uint64_t kMostScalars = 1 << 16;

bool is_number(const Type& type) { return type.kind == Type::Int || type.kind == Type::Float; }

/// SPIR-V writes a union as a struct of one of its members, so only the name tells them apart.
bool is_surely_struct(const Module& module, const Type& type) {
  if (type.kind != Type::Struct) return false;
  const std::string name = module.name(type.id);
  return name.starts_with("struct.") || name.starts_with("class.");
}

void add_members(std::string& text, const Module& module, const Type& type, uint64_t offset) {
  const auto add = [&](char letter, uint64_t size, uint64_t count) {
    text += fmt::format(" {} {} {} {}", offset, letter, size, count);
  };
  if (type.size == 0 || type.scalar_count == 0 || type.kind == Type::Pointer) return;
  const bool is_sequence = type.kind == Type::Vector || type.kind == Type::Array;
  const Type& item = is_sequence ? *type.element : type;
  if (is_number(item)) {
    add(item.kind == Type::Float ? 'f' : 'i', item.size, is_sequence ? type.count : 1);
  } else if (is_sequence || is_surely_struct(module, type)) {
    for (uint64_t index = 0; index < type.count; ++index) {
      const Type::Member member = type.member(index);
      add_members(text, module, *member.type, offset + member.offset);
    }
  } else {
    add('u', 1, type.size);
  }
}

}  // namespace

std::string describe_layout(const Module& module, const Type& type) {
  if (!is_surely_struct(module, type) || type.scalar_count > kMostScalars) return {};
  std::string text = std::to_string(type.size);
  add_members(text, module, type, 0);
  return text;
}

}  // namespace lockstep::frontend::spirv
