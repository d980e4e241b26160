#include "emulator/cli/data/structs.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace lockstep::cli {
namespace {

using Member = StructLayout::Member;

Array values_of(const Member& member, std::string_view structs, uint64_t struct_size) {
  Array values{member.type};
  for (uint64_t start = 0; start < structs.size(); start += struct_size)
    values.bytes += structs.substr(start + member.offset, member.count * member.type.size);
  return values;
}

/// NaNs come last.
bool comes_before(const char* first, const char* second, const StructLayout& layout) {
  for (const Member& member : layout.members) {
    for (uint64_t index = 0; index < member.count; ++index) {
      const uint64_t offset = member.offset + index * member.type.size;
      const Number left = member.type.load(first + offset), right = member.type.load(second + offset);
      if (std::isnan(left) != std::isnan(right)) return std::isnan(right);
      if (std::islessgreater(left, right)) return left < right;
    }
  }
  return false;
}

}  // namespace

std::optional<StructLayout> StructLayout::parse(const std::string& text) {
  std::istringstream words(text);
  StructLayout layout;
  if (!(words >> layout.size) || layout.size == 0) return std::nullopt;
  char letter = 0;
  for (uint64_t offset = 0, size = 0, count = 0; words >> offset >> letter >> size >> count;) {
    const auto type = ElementType::of(ElementType::Kind{letter}, size);
    if (!type || offset + count * size > layout.size) return std::nullopt;
    layout.members.push_back({offset, *type, count});
  }
  return layout;
}

ElementType StructLayout::type_at(uint64_t offset) const {
  return std::prev(std::ranges::upper_bound(members, offset, {}, &Member::offset))->type;
}

uint64_t StructLayout::count_values(uint64_t bytes) const {
  uint64_t in_each = 0;
  for (const Member& member : members) in_each += member.count;
  return bytes / size * in_each;
}

Differences compare_structs(std::string_view actual, std::string_view expected, const StructLayout& layout,
                            const std::function<Tolerance(const Array&)>& tolerance_for) {
  Differences all;
  for (const Member& member : layout.members) {
    const Array wanted = values_of(member, expected, layout.size);
    const Differences own = compare(values_of(member, actual, layout.size), wanted, tolerance_for(wanted));
    all.count += own.count;
    for (const size_t index : own.first)
      all.first.push_back(index / member.count * layout.size + member.offset +
                          index % member.count * member.type.size);
  }
  std::ranges::sort(all.first);
  all.first.resize(std::min(all.first.size(), kDifferencesKept));
  return all;
}

std::string sorted_structs(std::string_view structs, const StructLayout& layout) {
  std::vector<const char*> order(structs.size() / layout.size);
  for (size_t index = 0; index < order.size(); ++index) order[index] = &structs[index * layout.size];
  std::ranges::sort(
      order, [&](const char* first, const char* second) { return comes_before(first, second, layout); });
  std::string result;
  for (const char* start : order) result.append(start, layout.size);
  return result;
}

}  // namespace lockstep::cli
