#include "emulator/cli/data/structs.hpp"

#include <algorithm>

namespace lockstep::cli {
namespace {

using Member = StructLayout::Member;

Array values_of(const Member& member, std::string_view structs, uint64_t struct_size) {
  Array values{member.type};
  for (uint64_t start = 0; start < structs.size(); start += struct_size)
    values.bytes += structs.substr(start + member.offset, member.count * member.type.size);
  return values;
}

}  // namespace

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

}  // namespace lockstep::cli
