#include "emulator/cli/data/shader_values.hpp"

#include <fmt/format.h>

#include "emulator/cli/data/values.hpp"
#include "emulator/cli/error.hpp"
#include "emulator/cli/text.hpp"
#include "emulator/device/shader/layout.hpp"

namespace lockstep::cli {
namespace {

using frontend::Block;
using frontend::Field;
using frontend::KernelParameter;

constexpr uint64_t kWordSize = 4;

std::string_view as_number(std::string_view text) {
  return text == "true" ? "1" : text == "false" ? "0" : text;
}

bool says_its_type(std::string_view text) {
  return names_array_file(text) || ElementType::named(split(text, ":")[0]);
}

/// Reads the text as for a kernel's parameter whose items are those of the field.
Array parse_items(std::string_view text, const Field& field, bool is_memory,
                  const ShaderValueContext& context) {
  const uint64_t item_size = device::item_size(field);
  KernelParameter parameter{
      .kind = field.is_array ? KernelParameter::Kind::Pointer : KernelParameter::Kind::Aggregate,
      .type_name = field.type_name,
      .size = names_array_file(text) && !field.holds_structs ? 1 : item_size};
  if (!says_its_type(text)) {
    parameter.element = field.element.empty() ? context.element : field.element;
    if (parameter.element.empty() && text.starts_with("zeros:") && item_size % kWordSize == 0)
      parameter.element = "uint";
  }
  if (const auto type = ElementType::named(parameter.element)) parameter.components = item_size / type->size;
  Array array = parse_any_size(as_number(text), {parameter, context.default_seed, context.most_bytes});

  const bool is_struct = array.holds_structs() || (!names_array_file(text) && array.type == kByte &&
                                                   says_its_type(text) && !text.starts_with(kByte.name));
  if (!is_struct &&
      !device::may_stand_for(array.type.name, field.element, is_memory || field.holds_structs)) {
    reject("it holds {} ({}), not {} ({})", field.element, ElementType::named(field.element)->numpy_name(),
           array.type.name, array.type.numpy_name());
  }
  return array;
}

/// "512,0.5" for a block whose members have two numbers between them.
std::optional<Array> parse_member_list(std::string_view text, const Block& block,
                                       const ShaderValueContext& context) {
  const auto count_of = [](const Field& field) { return device::numbers_size(field) / field.element_size; };
  const std::vector<std::string_view> words = split(text, ",");
  uint64_t count = 0;
  for (const Field& field : block.fields) {
    if (count_of(field) == 0 || field.holds_structs) return std::nullopt;
    count += count_of(field);
  }
  if (spells_buffer(text) || words.size() != count) return std::nullopt;

  const ElementType type = ElementType::named(block.element).value_or(kByte);
  Array array{type, {block.size / type.size}, std::string(block.size, '\0')};
  auto next = words.begin();
  for (const Field& field : block.fields) {
    const std::string list = fmt::to_string(fmt::join(next, next + count_of(field), ","));
    const Array numbers = concerning(field.name, [&] { return parse_items(list, field, false, context); });
    device::scatter(field, std::as_bytes(std::span(numbers.bytes)),
                    std::as_writable_bytes(std::span(array.bytes)));
    next += count_of(field);
  }
  return array;
}

}  // namespace

bool spells_buffer(std::string_view text) {
  return names_array_file(text) || text.find(':') != std::string_view::npos;
}

Field as_field(const Block& block) {
  if (block.fields.size() == 1 && block.fields[0].is_array && block.fields[0].offset == 0) {
    Field items = device::with_gaps(block.fields[0]);
    items.axes[0].count = 0;
    return items;
  }
  Field numbers{.type_name = "block", .element = block.element, .is_array = true};
  if (block.element.empty()) {
    numbers.axes = {{0, kWordSize}, {kWordSize, 1}};
  } else {
    numbers.element_size = block.fields[0].element_size;
    numbers.axes = {{0, numbers.element_size}};
  }
  return numbers;
}

Array parse_field(std::string_view text, const Field& field, const ShaderValueContext& context) {
  return parse_items(text, field, false, context);
}

Array parse_block(std::string_view text, const Block& block, const ShaderValueContext& context) {
  if (std::optional<Array> array = parse_member_list(text, block, context)) return *std::move(array);
  if (block.element.empty() && context.element.empty() && !spells_buffer(text)) {
    reject("its members have different types: give each by its name, or one number for each, or FILE.npy");
  }
  return parse_items(text, as_field(block), true, context);
}

Array parse_texels(std::string_view text, const frontend::TexelFormat& format,
                   const ShaderValueContext& context) {
  // Whether the type suits the format is for the device to say.
  const std::optional<ElementType> given = ElementType::named(split(text, ":")[0]);
  const ElementType type = given ? *given : ElementType::named(format.element).value_or(kByte);
  const Field texels{.type_name = "image",
                     .element = names_array_file(text) ? "" : std::string(type.name),
                     .element_size = type.size,
                     .axes = {{0, format.channels * type.size}, {format.channels, type.size}},
                     .is_array = true};
  return parse_items(text, texels, false, context);
}

std::vector<uint8_t> parse_constant(std::string_view text, const frontend::SpecializationConstant& constant) {
  const std::optional<ElementType> type = ElementType::named(constant.element);
  if (!type) {
    if (as_number(text) != "0" && as_number(text) != "1") reject("'{}' is neither true nor false", text);
    return {static_cast<uint8_t>(as_number(text) == "1")};
  }
  std::vector<uint8_t> bytes(type->size);
  type->store(reinterpret_cast<char*>(bytes.data()), type->parse(text));
  return bytes;
}

}  // namespace lockstep::cli
