#include "emulator/cli/data/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "emulator/cli/data/npy.hpp"
#include "emulator/cli/error.hpp"
#include "emulator/cli/files.hpp"
#include "emulator/cli/text.hpp"

namespace lockstep::cli {
namespace {

using frontend::KernelParameter;
using Words = std::vector<std::string_view>;

constexpr std::string_view kBufferForms =
    "a list such as 1,2,3, FILE.npy, zeros:N, undefined:N, iota:N, fill:N:VALUE, random:N[:SEED[:LOW:HIGH]] "
    "or null";

bool is_pointer(const KernelParameter& parameter) { return parameter.kind == KernelParameter::Kind::Pointer; }

/// SPIR-V itself does not say whether an integer is signed; only a source type name does.
bool accepts(const KernelParameter& parameter, const ElementType& type) {
  const auto wanted = ElementType::named(parameter.element);
  if (!wanted || type == *wanted) return true;
  return parameter.type_name.empty() && !type.is_float() && !wanted->is_float() && type.size == wanted->size;
}

/// Whether the array leaves out the fourth component of each vector of three.
bool is_unpadded(const Array& array, const KernelParameter& parameter) {
  return parameter.components == 3 && !(array.shape.size() > 1 && array.shape.back() == 4);
}

/// The numbers in one vector or struct of the parameter's.
uint64_t numbers_per_item(const KernelParameter& parameter, const ElementType& type) {
  return parameter.element.empty() ? std::max<uint64_t>(parameter.size / type.size, 1) : parameter.components;
}

Array read_array(std::string_view path, const KernelParameter& parameter) {
  std::string file = read_file(path);
  Array array = concerning(path, [&] { return decode_npy(std::move(file)); });
  const bool structs = array.holds_structs();
  if (const auto wanted = ElementType::named(parameter.element);
      wanted && (structs || !accepts(parameter, array.type))) {
    reject("the dtype of {} is {}, but {} needs {}", path, structs ? "structured" : array.type.numpy_name(),
           wanted->name, wanted->numpy_name());
  }
  if (structs && parameter.size > 1 && array.shape.back() != parameter.size)
    reject("the structs in {} have {} bytes, but the kernel's have {}", path, array.shape.back(),
           parameter.size);
  return array;
}

/// Uses only what the C++ standard fixes, so a seed gives the same values everywhere.
void fill_random(Array& array, const Words& words, uint64_t seed) {
  const ElementType& type = array.type;
  if (words.size() > 2) seed = ElementType::named("ulong")->parse(words[2]);
  const bool ranged = words.size() > 3;
  const Number low = ranged ? type.parse(words[3]) : 0;
  const Number high = ranged ? type.parse(words[4]) : type.is_float() ? 1 : 100;
  if (!(low <= high) || std::isinf(high - low)) reject("the range must be finite, with LOW at most HIGH");

  std::mt19937_64 generator(seed);
  for (size_t i = 0; i < array.count(); ++i) {
    const uint64_t bits = generator();
    if (type.is_float()) {
      const double fraction = static_cast<double>(bits >> 11) * 0x1p-53;
      array.set(i, static_cast<double>(low) * (1 - fraction) + static_cast<double>(high) * fraction);
    } else {
      const auto span = static_cast<uint64_t>(high - low);
      array.set(i, low + (span == UINT64_MAX ? bits : bits % (span + 1)));
    }
  }
}

Array generate(const Words& words, const ElementType& type, const ValueContext& context) {
  const std::string_view form = words[0];
  const size_t extras = words.size() - 2;
  const bool known = ((form == "zeros" || form == "undefined" || form == "iota") && extras == 0) ||
                     (form == "fill" && extras == 1) || (form == "random" && (extras <= 1 || extras == 3));
  if (!known) reject("'{}' will not do: a buffer is {}", fmt::join(words, ":"), kBufferForms);

  Array array{type, parse_sizes(words[1])};
  if (const uint64_t numbers = numbers_per_item(context.parameter, type); numbers > 1)
    array.shape.push_back(numbers);
  const uint64_t size = size_in_bytes(array.shape, type.size);
  if (size > context.most_bytes)
    reject("{} bytes are more than the device's limit of {}", size, context.most_bytes);
  array.bytes.resize(size);

  if (form == "random") {
    fill_random(array, words, context.default_seed);
  } else if (form == "undefined") {
    array.is_undefined = true;
  } else if (form != "zeros") {
    const bool counting = form == "iota";
    const Number first = counting ? 0 : type.parse(words[2]);
    for (size_t i = 0; i < array.count(); ++i) array.set(i, counting ? i : first);
  }
  return array;
}

Array parse_list(std::string_view text, const ElementType& type, const KernelParameter& parameter) {
  if ((text.starts_with('[') && text.ends_with(']')) || (text.starts_with('(') && text.ends_with(')')))
    text = text.substr(1, text.size() - 2);
  Words items = split(text, ",");
  const uint64_t numbers = numbers_per_item(parameter, type);
  if (items.size() == 1 && !is_pointer(parameter))
    items.assign(parameter.components, std::string_view(items[0]));

  Array array{type, {items.size()}, std::string(items.size() * type.size, '\0')};
  if (numbers > 1 && items.size() % numbers == 0) array.shape = {items.size() / numbers, numbers};
  for (size_t i = 0; i < items.size(); ++i) array.set(i, type.parse(items[i]));
  return array;
}

/// "float:1,int:2" gives the members of a struct, each at its natural alignment.
Array parse_members(const Words& members) {
  Array array;
  const auto align_to = [&](size_t size) {
    array.bytes.resize((array.bytes.size() + size - 1) / size * size);
  };
  size_t largest = 1;
  for (const std::string_view member : members) {
    const Words words = split(member, ":");
    const auto type = ElementType::named(words[0]);
    if (!type || words.size() != 2) reject("'{}' is not of the form TYPE:VALUE", member);
    align_to(type->size);
    array.bytes.append(type->size, '\0');
    type->store(&array.bytes[array.bytes.size() - type->size], type->parse(words[1]));
    largest = std::max(largest, type->size);
  }
  align_to(largest);
  array.shape = {array.bytes.size()};
  return array;
}

/// Takes a leading "TYPE:" off the words, or else goes by the parameter.
ElementType take_type(Words& words, const KernelParameter& parameter) {
  if (const auto given = ElementType::named(words[0]); given && words.size() > 1) {
    if (!accepts(parameter, *given)) reject("the kernel takes {}, not {}", parameter.element, given->name);
    words.erase(words.begin());
    return *given;
  }
  if (const auto type = ElementType::named(parameter.element)) {
    const auto signed_type = ElementType::of(ElementType::Kind::Signed, type->size);
    const bool negative = std::ranges::any_of(words, [](auto word) { return word.find('-') != word.npos; });
    return negative && accepts(parameter, *signed_type) ? *signed_type : *type;
  }
  if (words[0] != "zeros" && words[0] != "undefined")
    reject(
        "its type is not a built-in one, so say what the numbers are, as in float:1,2 or int:1,float:2, or "
        "give FILE.npy");
  return kByte;
}

Array parse_text(std::string_view text, const ValueContext& context) {
  const KernelParameter& parameter = context.parameter;
  if (names_array_file(text)) return read_array(text, parameter);
  if (const Words members = split(text, ",");
      parameter.element.empty() && members.size() > 1 && members[1].find(':') != std::string_view::npos)
    return parse_members(members);

  Words words = split(text, ":");
  const ElementType type = take_type(words, parameter);
  if (words.size() > 1 && !is_pointer(parameter) && !parameter.element.empty())
    reject("it takes {}, not a buffer", counted(parameter.components, "number"));
  if (words.size() > 1) return generate(words, type, context);
  const bool is_list =
      words[0].find(',') != std::string_view::npos || words[0].find_first_of("0123456789+-[(") == 0;
  if (is_pointer(parameter) && !is_list) reject("'{}' will not do: a buffer is {}", text, kBufferForms);
  return parse_list(words[0], type, parameter);
}

}  // namespace

bool names_array_file(std::string_view text) { return device::extension_of(text) == ".npy"; }

Array parse_any_size(std::string_view text, const ValueContext& context) {
  Array array = parse_text(text, context);
  if (array.bytes.empty()) reject("the array is empty");
  return array;
}

Array parse_value(std::string_view text, const ValueContext& context) {
  const KernelParameter& parameter = context.parameter;
  Array array = parse_any_size(text, context);

  const uint64_t item_size =
      is_unpadded(array, parameter) ? 3 * array.type.size : std::max<uint64_t>(parameter.size, 1);
  const bool fits =
      is_pointer(parameter) ? array.bytes.size() % item_size == 0 : array.bytes.size() == item_size;
  if (fits) return array;
  const std::string_view amount = is_pointer(parameter) ? "a multiple of " : "";
  if (parameter.element.empty()) reject("it takes {}{} bytes, not {}", amount, item_size, array.bytes.size());
  reject("it takes {}{}, not {}", amount, counted(parameter.components, "number"), array.count());
}

uint64_t parse_local_size(std::string_view text, const KernelParameter& parameter) {
  constexpr std::string_view kPrefix = "local:";
  if (!text.starts_with(kPrefix)) reject("it points to local memory, so write local:N for N elements");
  return size_in_bytes(parse_sizes(text.substr(kPrefix.size())), std::max<uint64_t>(parameter.size, 1));
}

std::string to_device(const Array& array, const KernelParameter& parameter) {
  if (!is_unpadded(array, parameter)) return array.bytes;
  const size_t size = array.type.size;
  std::string padded(array.bytes.size() / 3 * 4, '\0');
  for (size_t i = 0; i < array.count() / 3; ++i)
    std::memcpy(&padded[4 * i * size], &array.bytes[3 * i * size], 3 * size);
  return padded;
}

void from_device(Array& array, const KernelParameter& parameter, const std::byte* memory) {
  if (!is_unpadded(array, parameter)) {
    std::memcpy(array.bytes.data(), memory, array.bytes.size());
    return;
  }
  const size_t size = array.type.size;
  for (size_t i = 0; i < array.count() / 3; ++i)
    std::memcpy(&array.bytes[3 * i * size], memory + 4 * i * size, 3 * size);
}

}  // namespace lockstep::cli
