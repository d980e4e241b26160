#include "emulator/cli/sweep/comparison.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "emulator/cli/data/structs.hpp"
#include "emulator/cli/text.hpp"

namespace lockstep::cli {
namespace {

using device::Readback;
using device::Recording;

/// Sums that are taken in another order round differently, so floats cannot be required to be equal.
double relative_tolerance(const ElementType& type, const ComparisonRules& rules) {
  return rules.relative_tolerance.value_or(type.size == 2 ? 1e-2 : type.size == 4 ? 1e-4 : 1e-10);
}

/// Terms that cancel leave a small value with the error of a typical one. The median gives that size whatever
/// the units are, and a few huge sentinels do not move it.
Tolerance tolerance_for(const Array& reference, const ComparisonRules& rules) {
  if (!reference.type.is_float()) return {};
  const double relative = relative_tolerance(reference.type, rules);
  return {relative,
          rules.absolute_tolerance ? *rules.absolute_tolerance : relative * median_magnitude(reference)};
}

bool any_names(const std::vector<std::string>& patterns, const std::string& name) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return names_buffer(pattern, name); });
}

/// The type of the parameter, unless the read does not fall on its boundaries.
ElementType type_of(const Readback& read) {
  const ElementType type = ElementType::named(read.element).value_or(kByte);
  return read.size % type.size == 0 && read.offset % type.size == 0 ? type : kByte;
}

/// Of the parameter's structs, unless the read does not fall on their boundaries.
std::optional<StructLayout> layout_of(const Readback& read) {
  std::optional<StructLayout> layout = StructLayout::parse(read.element);
  if (layout && (read.size % layout->size != 0 || read.offset % layout->size != 0)) layout.reset();
  return layout;
}

std::vector<ElementType> types_in(const Readback& read) {
  const std::optional<StructLayout> layout = layout_of(read);
  if (!layout) return {type_of(read)};
  std::vector<ElementType> types;
  for (const StructLayout::Member& member : layout->members) {
    if (std::ranges::count(types, member.type) == 0) types.push_back(member.type);
  }
  return types;
}

std::string subscripts(const Readback& read, const ElementType& type, size_t index) {
  index += read.offset / type.size;
  if (type.name != read.element) return fmt::format(" byte {}", index);
  if (read.components == 1) return fmt::format("[{}]", index);
  return fmt::format("[{}][{}]", index / read.components, index % read.components);
}

/// The reads of one buffer in one run.
struct History {
  const Recording& recording;
  std::vector<const Readback*> reads;
};

std::map<std::string, History> histories(const Recording& recording) {
  std::map<std::string, History> by_name;
  for (const Readback& read : recording.readbacks)
    by_name.try_emplace(read.name, History{recording}).first->second.reads.push_back(&read);
  return by_name;
}

std::optional<std::string> compare_struct_read(const Readback& read, std::string got, std::string wanted,
                                               const StructLayout& layout, const ComparisonRules& rules) {
  const auto tolerance = [&](const Array& member) { return tolerance_for(member, rules); };
  Differences differences = compare_structs(got, wanted, layout, tolerance);
  const bool is_unordered = any_names(rules.unordered, read.name);
  if (differences.count > 0 && is_unordered) {
    got = sorted_structs(got, layout);
    wanted = sorted_structs(wanted, layout);
    differences = compare_structs(got, wanted, layout, tolerance);
  }
  if (differences.count == 0) return std::nullopt;
  const size_t byte = differences.first.front();
  const ElementType type = layout.type_at(byte % layout.size);
  return fmt::format("{}[{}] at byte {}{} is {}, not {} ({} of {} {})", read.name,
                     (read.offset + byte) / layout.size, byte % layout.size,
                     is_unordered ? ", once sorted," : "", type.format(type.load(&got[byte])),
                     type.format(type.load(&wanted[byte])), differences.count, layout.count_values(read.size),
                     differences.count == 1 ? "differs" : "differ");
}

std::optional<std::string> compare_read(const History& actual, const History& reference, size_t number,
                                        const ComparisonRules& rules) {
  const Readback& read = *reference.reads[number];
  const ElementType type = type_of(read);
  Array got{type, {}, actual.recording.load(*actual.reads[number])};
  Array wanted{type, {}, reference.recording.load(read)};
  if (got.bytes == wanted.bytes) return std::nullopt;
  if (got.bytes.size() != wanted.bytes.size())
    return fmt::format("{} has {}, not {}", read.name, counted(got.bytes.size(), "byte"),
                       wanted.bytes.size());
  if (const std::optional<StructLayout> layout = layout_of(read))
    return compare_struct_read(read, std::move(got.bytes), std::move(wanted.bytes), *layout, rules);

  const Tolerance tolerance = tolerance_for(wanted, rules);
  const Differences in_place = compare(got, wanted, tolerance);
  if (in_place.count == 0) return std::nullopt;
  const Array got_sorted = sorted(got), wanted_sorted = sorted(wanted);
  const Differences in_order = compare(got_sorted, wanted_sorted, tolerance);

  const auto values_at = [&](const Array& first, const Array& second, size_t index) {
    return fmt::format("is {}, not {}", type.format(first.get(index)), type.format(second.get(index)));
  };
  if (any_names(rules.unordered, read.name)) {
    if (in_order.count == 0) return std::nullopt;
    const size_t index = in_order.first.front();
    return fmt::format("{}, once sorted: value {} {}", read.name, index,
                       values_at(got_sorted, wanted_sorted, index));
  }
  const size_t index = in_place.first.front();
  return fmt::format("{}{} {} ({} of {} {}{})", read.name, subscripts(read, type, index),
                     values_at(got, wanted, index), in_place.count, wanted.count(),
                     in_place.count == 1 ? "differs" : "differ",
                     in_order.count == 0 ? ", but only in their order: see --unordered" : "");
}

std::optional<std::string> compare_history(const History& actual, const History& reference,
                                           const ComparisonRules& rules) {
  const size_t reads = reference.reads.size();
  for (size_t number = 0; number < std::min(actual.reads.size(), reads); ++number) {
    if (const auto difference = compare_read(actual, reference, number, rules))
      return reads == 1 ? *difference : fmt::format("{}, in read {} of {}", *difference, number + 1, reads);
  }
  if (actual.reads.size() == reads) return std::nullopt;
  return fmt::format("{} was read {}, not {}", reference.reads.front()->name,
                     counted(actual.reads.size(), "time"), reads);
}

}  // namespace

std::string ComparisonRules::describe_tolerance(const Recording& recording) const {
  std::set<std::string> limits;
  for (const Readback& read : recording.readbacks) {
    if (is_ignored(read.name, *this)) continue;
    for (const ElementType& type : types_in(read)) {
      if (type.is_float())
        limits.insert(fmt::format("{:g} ({})", cli::relative_tolerance(type, *this), type.name));
    }
  }
  if (limits.empty()) return "";
  if (absolute_tolerance)
    return fmt::format("Floats match within {} of their size, plus {:g}.", fmt::join(limits, " or "),
                       *absolute_tolerance);
  return fmt::format("Floats match within {} of their size plus their buffer's median size.",
                     fmt::join(limits, " or "));
}

bool names_buffer(const std::string& pattern, const std::string& name) {
  // A shader's buffers have brackets and further dots in their names.
  std::string escaped;
  for (const char letter : pattern) escaped += letter == '[' ? "\\[" : std::string(1, letter);
  return fnmatch(escaped.c_str(), name.c_str(), 0) == 0 ||
         fnmatch(("*." + escaped).c_str(), name.c_str(), 0) == 0;
}

bool is_ignored(const std::string& name, const ComparisonRules& rules) {
  return any_names(rules.ignored, name);
}

std::vector<std::string> buffer_names(const Recording& recording) {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (const Readback& read : recording.readbacks) {
    if (seen.insert(read.name).second) names.push_back(read.name);
  }
  return names;
}

BufferDifferences compare_recordings(const Recording& actual, const Recording& reference,
                                     const ComparisonRules& rules) {
  const auto actual_histories = histories(actual), reference_histories = histories(reference);
  // A host may choose another kernel for another size. So the buffers that only one side names pair up in
  // order.
  std::vector<std::string> strangers = buffer_names(actual);
  std::erase_if(strangers, [&](const std::string& name) { return reference_histories.contains(name); });
  auto stranger = strangers.begin();

  BufferDifferences differences;
  for (const std::string& name : buffer_names(reference)) {
    auto partner = actual_histories.find(name);
    if (partner == actual_histories.end() && stranger != strangers.end())
      partner = actual_histories.find(*stranger++);
    if (is_ignored(name, rules)) continue;
    if (partner == actual_histories.end())
      differences[name] = name + " was not read";
    else if (auto difference = compare_history(partner->second, reference_histories.at(name), rules))
      differences[name] = *difference;
  }
  for (; stranger != strangers.end(); ++stranger) {
    if (!is_ignored(*stranger, rules)) differences[*stranger] = *stranger + " was read as well";
  }
  return differences;
}

}  // namespace lockstep::cli
