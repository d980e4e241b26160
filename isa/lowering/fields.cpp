#include "isa/lowering/fields.hpp"

#include <algorithm>
#include <tuple>

#include "isa/passes/edit.hpp"
#include "isa/passes/optimize.hpp"

namespace lockstep::isa {
namespace {

/// Each costs every launch a little.
constexpr size_t kMostFields = 64;

/// The field that a value is, if any. An address that is loaded as an integer counts as a pointer.
std::optional<Field> field_of(const Function& kernel, Value value, std::span<const uint64_t> sizes) {
  const Instruction& load = kernel[kernel[value].op == Op::IntToPtr ? kernel[value].operands[0] : value];
  if (load.op != Op::Load || load.as<Access>().is_volatile) return std::nullopt;
  const Instruction& address = kernel[load.operands[0]];
  const bool is_moved = address.op == Op::Offset;
  const Value base = is_moved ? address.operands[0] : load.operands[0];
  const std::optional<uint64_t> offset = is_moved ? kernel.constant_bits(address.operands[1]) : 0;
  if (base >= sizes.size() || !offset || *offset >= sizes[base] ||
      sizes[base] - *offset < byte_size(load.type))
    return std::nullopt;
  return Field{base, *offset, kernel[value].type};
}

/// An address that is a field plus something is looked up, which is quick if the field is a pointer argument.
void add_bases(std::vector<Field>& fields, const Function& kernel, Value address,
               std::span<const uint64_t> sizes, unsigned depth = 3) {
  if (kernel[address].op != Op::Add || depth == 0) return;
  for (const Value term : kernel[address].operands) {
    if (const auto field = field_of(kernel, term, sizes))
      fields.push_back({field->parameter, field->offset, Type::Ptr});
    add_bases(fields, kernel, term, sizes, depth - 1);
  }
}

/// Pointers come first, as they gain most.
auto rank(const Field& field) {
  return std::tuple(field.type != Type::Ptr, field.parameter, field.offset, field.type);
}

std::vector<Field> choose_fields(const Function& kernel, std::span<const uint64_t> sizes) {
  std::vector<Field> fields;
  for_each_instruction(kernel, [&](Value value, const Instruction& instruction) {
    if (const auto field = field_of(kernel, value, sizes)) fields.push_back(*field);
    if (instruction.op == Op::IntToPtr) add_bases(fields, kernel, instruction.operands[0], sizes);
  });
  std::ranges::sort(fields, {}, rank);
  fields.erase(std::ranges::unique(fields, {}, rank).begin(), fields.end());
  fields.resize(std::min(fields.size(), kMostFields));
  return fields;
}

Function with_parameters(const Function& source, Value first, std::span<const Field> fields) {
  std::vector<Type> parameters = source.parameters;
  std::ranges::transform(fields, std::inserter(parameters, parameters.begin() + first), &Field::type);
  Function result(source.name, std::move(parameters), source.results);
  Cloner cloner(result, source);
  for (Value index = first; index < source.parameters.size(); ++index)
    cloner.values[index] = index + fields.size();
  cloner.clone_body();
  return result;
}

void note_stores(const Function& kernel, Value first, std::span<Field> fields) {
  for_each_instruction(kernel, [&](Value, const Instruction& access) {
    if (!has_trait(access.op, Memory) || access.op == Op::Load) return;
    const Value pointer = without_offsets(kernel, access.operands[0]);
    if (pointer - first < fields.size()) fields[pointer - first].stored = accessed_type(kernel, access);
  });
}

}  // namespace

std::vector<Field> lift_fields(Function& kernel, std::span<const uint64_t> aggregate_sizes) {
  std::vector<Field> fields = choose_fields(kernel, aggregate_sizes);
  if (fields.empty()) return fields;
  const Value first = aggregate_sizes.size();
  kernel = with_parameters(kernel, first, fields);
  Replacements replacements;
  for_each_instruction(kernel, [&](Value value, const Instruction&) {
    const std::optional<Field> field = field_of(kernel, value, aggregate_sizes);
    const auto chosen = field ? std::ranges::find(fields, rank(*field), rank) : fields.end();
    if (chosen != fields.end()) replacements.set(value, first + (chosen - fields.begin()));
  });
  replacements.apply(kernel);
  optimize(kernel);
  note_stores(kernel, first, fields);
  return fields;
}

}  // namespace lockstep::isa
