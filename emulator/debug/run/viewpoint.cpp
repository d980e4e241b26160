#include "emulator/debug/run/viewpoint.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "emulator/debug/error.hpp"
#include "emulator/debug/text.hpp"

namespace lockstep::debug {
namespace {

using Role = SourceVariable::Role;
using Storage = SourceVariable::Storage;

constexpr unsigned kMostClosures = 8;

/// Whether the members of what this names go by their own names: the object of a member function or a lambda,
/// or a shader's block that has no name.
bool lends_members(const std::string& name) { return name.empty() || name == "this" || name == "__this"; }

const SourceType& behind_pointer(const SourceType& type) {
  const SourceType& plain = type.resolved();
  return plain.kind == TypeKind::Pointer ? *plain.element : plain;
}

void add_names(const std::string& name, const SourceType& type, unsigned depth,
               std::vector<std::string>& names) {
  if (!name.empty()) names.push_back(name);
  if (!lends_members(name) || depth == kMostClosures) return;
  for (const SourceType::Member& member : all_members(behind_pointer(type)))
    add_names(member.name, *member.type, depth + 1, names);
}

void check_name(const Symbols& symbols, const std::string& name, const SourcePosition& position) {
  std::vector<std::string> names;
  for (const uint32_t index : symbols.variables_at(position)) {
    const SourceVariable& variable = symbols.variables()[index];
    if (variable.role != Role::Result) add_names(variable.name, *variable.type, 0, names);
  }
  if (std::ranges::count(names, name) != 0 || symbols.find_enumerator(name)) return;
  std::string advice = suggestion(name, names);
  if (!symbols.has_lines() && advice.empty())
    advice = " The module has no debug information, so values go by number, as %3 does.";
  if (names.empty() && advice.empty())
    advice = " The module names no variables here: was it compiled with -g?";
  fail("No symbol \"{}\" in the current context.{}", name, advice);
}

}  // namespace

uint64_t GroupMemory::room(uint64_t address) const {
  const Runner::Region region = group_.runner->find(address);
  return address - region.base < region.size ? region.base + region.size - address : 0;
}

void GroupMemory::copy(uint64_t address, char* bytes, uint64_t size, bool is_write) const {
  if (size == 0) return;
  const Runner::Region region = group_.runner->find(address);
  const uint64_t offset = address - region.base;
  auto* target = reinterpret_cast<char*>(address);
  if (offset <= region.size && size <= region.size - offset) {
    if (region.space != isa::Space::Generic) {
      std::memcpy(is_write ? target : bytes, is_write ? bytes : target, size);
      return;
    }
    const iovec ours{bytes, size};
    const iovec theirs{target, size};
    if ((is_write ? process_vm_writev : process_vm_readv)(getpid(), &ours, 1, &theirs, 1, 0) ==
        static_cast<ssize_t>(size))
      return;
  } else if (region.size != 0) {
    fail("Cannot access {} bytes at byte {} of an allocation of {}.", size, offset, region.size);
  }
  fail("Cannot access memory at address {:#x}, which is in no allocation.", address);
}

std::string GroupMemory::read(uint64_t address, uint64_t size) const {
  constexpr uint64_t kLargestValue = 256 << 20;
  if (size > kLargestValue) fail("The value has {} bytes, and the most is {}.", size, kLargestValue);
  std::string bytes(size, '\0');
  copy(address, bytes.data(), size, false);
  return bytes;
}

void GroupMemory::write(uint64_t address, std::string_view bytes) const {
  copy(address, std::string(bytes).data(), bytes.size(), true);
}

std::optional<Value> Viewpoint::value_of(uint32_t index) const {
  const SourceVariable& variable = symbols_.variables()[index];
  const std::optional<uint64_t> word = subgroup_.word(index, lane_);
  if (word && variable.storage == Storage::Word)
    return Value{.type = variable.type,
                 .bytes = {reinterpret_cast<const char*>(&*word), variable.type->size}};
  if (word.value_or(0) == 0) return std::nullopt;
  return Value{.type = variable.type, .address = word, .is_read_only = variable.storage == Storage::Copy};
}

void Viewpoint::add_members(const Value& holder, bool is_global, unsigned depth,
                            std::vector<Entry>& entries) const {
  const bool is_pointer = holder.kind() == TypeKind::Pointer;
  const Value object = is_pointer ? Value{holder.plain_type().element, bits_of(holder, *this)} : holder;
  if (!object.address || room(*object.address) == 0) return;
  for (const SourceType::Member& member : all_members(*object.type)) {
    const Value value = member_of(object, member, *this);
    entries.push_back({member.name, value, Role::Local, is_global});
    if (lends_members(member.name) && depth < kMostClosures)
      add_members(value, is_global, depth + 1, entries);
  }
}

std::vector<Viewpoint::Entry> Viewpoint::entries() const {
  std::vector<Entry> entries;
  if (position_ == nullptr) return entries;
  for (const uint32_t index : symbols_.variables_at(*position_)) {
    const SourceVariable& variable = symbols_.variables()[index];
    if (variable.role == Role::Result) continue;
    // Without scopes, only the likeliest of a name is shown.
    if (variable.last_line != 0 && symbols_.find_variable(variable.name, *position_) != index) continue;
    const std::optional<Value> value = value_of(index);
    if (!variable.name.empty())
      entries.push_back({variable.name, value, variable.role, variable.scope == nullptr});
    if (value && value->address && lends_members(variable.name))
      add_members(*value, variable.scope == nullptr, 0, entries);
  }
  return entries;
}

Value Viewpoint::variable(const std::string& name) const {
  if (position_ == nullptr)
    fail("This lane is in code that has no source, so it has no variable \"{}\".", name);
  const std::optional<uint32_t> index = symbols_.find_variable(name, *position_);
  // What a lambda has captured hides a variable of the program's.
  if (!index || symbols_.variables()[*index].scope == nullptr) {
    const std::optional<uint32_t> object = symbols_.find_variable("this", *position_);
    std::vector<Entry> members;
    if (const auto holder = object ? value_of(*object) : std::nullopt)
      add_members(*holder, false, 0, members);
    if (!index && std::ranges::count(members, name, &Entry::name) == 0) members = entries();
    if (const auto found = std::ranges::find(members, name, &Entry::name); found != members.end())
      return *found->value;
  }
  if (const std::optional<Value> value = index ? value_of(*index) : std::nullopt) return *value;
  if (!index) {
    if (const std::optional<Value> constant = symbols_.find_enumerator(name)) return *constant;
    check_name(symbols_, name, *position_);
  }
  fail("\"{}\" has no value here: it has not been reached, or has been optimised out.", name);
}

WorkItem Viewpoint::work_item() const {
  const LaunchPlan& plan = *group_.plan;
  return {.global_id = group_.global_id(subgroup_.index(), lane_),
          .local_id = group_.local_id(subgroup_.index(), lane_),
          .group_id = group_.id,
          .global_size = plan.global,
          .local_size = group_.size,
          .group_count = plan.group_count,
          .global_offset = plan.offset,
          .dimensions = plan.dimensions,
          .local_linear_id = uint64_t{subgroup_.index()} * plan.subgroup_size + lane_,
          .lane = lane_,
          .lanes = subgroup_.size(),
          .subgroup = subgroup_.index(),
          .subgroup_size = plan.subgroup_size,
          .subgroup_count = group_.subgroups.size()};
}

void check_names(const Symbols& symbols, const Expression& expression, const SourcePosition& position) {
  for (const std::string& name : variables_in(expression)) check_name(symbols, name, position);
}

Expression parse_at(const Symbols& symbols, std::string_view text, const SourcePosition* position) {
  return parse_expression(text, [&](const std::string& name) {
    return position != nullptr && symbols.find_variable(name, *position) ? nullptr : symbols.find_type(name);
  });
}

}  // namespace lockstep::debug
