#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

// Messages between processes of one build of Lockstep, as bytes. A message is made of scalars, strings,
// containers, optionals, variants and structs that list their fields.

namespace lockstep::frontend {

/// A struct lists its fields by a member `fields()` or by an overload of this, which gives std::tie of them.
template <class T>
auto fields_of(T& value) -> decltype(value.fields()) {
  return value.fields();
}

namespace wire {

struct Writer {
  std::string output;

  void bytes(const void* data, size_t count) { output.append(static_cast<const char*>(data), count); }
  size_t number(size_t value) {
    bytes(&value, sizeof value);
    return value;
  }
};

struct Reader {
  std::string_view input;
  bool complete = true;

  void bytes(void* data, size_t count) {
    complete = complete && count <= input.size();
    if (complete) input.remove_prefix(input.copy(static_cast<char*>(data), count));
  }
  size_t number(size_t value) {
    bytes(&value, sizeof value);
    return value;
  }
};

/// Goes through the parts of a value for a Writer, which changes nothing, or for a Reader, which fills it.
template <class Archive, class T>
void transfer(Archive& archive, T& value) {
  if constexpr (std::is_empty_v<T>) {
    return;
  } else if constexpr (std::is_scalar_v<T>) {
    archive.bytes(&value, sizeof value);
  } else if constexpr (requires { fields_of(value); }) {
    std::apply([&](auto&... field) { (transfer(archive, field), ...); }, fields_of(value));
  } else if constexpr (requires { value.has_value(); }) {
    if (archive.number(value.has_value()) != 0) transfer(archive, value ? *value : value.emplace());
  } else if constexpr (requires { value.index(); }) {
    const size_t index = archive.number(value.index());
    [&]<size_t... Index>(std::index_sequence<Index...>) {
      ((Index == index && Index != value.index() ? void(value.template emplace<Index>()) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
    std::visit([&](auto& alternative) { transfer(archive, alternative); }, value);
  } else {
    const size_t count = archive.number(value.size());
    if constexpr (std::is_same_v<Archive, Reader>) {
      archive.complete = archive.complete && count <= archive.input.size();
      if (archive.complete) value.resize(count);
    }
    if constexpr (std::is_scalar_v<typename T::value_type>) {
      archive.bytes(value.data(), value.size() * sizeof value[0]);
    } else {
      for (auto& element : value) transfer(archive, element);
    }
  }
}

}  // namespace wire

template <class Message>
std::string write_message(const Message& message) {
  wire::Writer writer;
  wire::transfer(writer, const_cast<Message&>(message));
  return std::move(writer.output);
}

/// Gives nothing if the message is cut short.
template <class Message>
std::optional<Message> read_message(std::string_view bytes) {
  wire::Reader reader{bytes};
  Message message;
  wire::transfer(reader, message);
  if (!reader.complete) return std::nullopt;
  return message;
}

}  // namespace lockstep::frontend
