#pragma once

#include <string>
#include <string_view>

#include "emulator/cli/data/array.hpp"
#include "frontend/program.hpp"

// From what the user writes for an argument to its bytes. The forms are in docs/command-line.md.

namespace lockstep::cli {

struct ValueContext {
  const frontend::KernelParameter& parameter;
  uint64_t default_seed = 0;
  uint64_t most_bytes = 0;
};

bool names_array_file(std::string_view text);

/// The contents of a buffer, or the value of a parameter that is no pointer. Throws an InputError if `text`
/// is malformed or does not suit the parameter's type.
Array parse_value(std::string_view text, const ValueContext& context);

/// The same, but of any size.
Array parse_any_size(std::string_view text, const ValueContext& context);

/// The bytes of "local:N".
uint64_t parse_local_size(std::string_view text, const frontend::KernelParameter& parameter);

/// The array as the kernel sees it, where a vector of three takes the room of four.
std::string to_device(const Array& array, const frontend::KernelParameter& parameter);

/// Takes the array's values back from memory that to_device laid out.
void from_device(Array& array, const frontend::KernelParameter& parameter, const std::byte* memory);

}  // namespace lockstep::cli
