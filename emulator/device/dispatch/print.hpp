#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

namespace lockstep::device {

/// The text at a kernel's address, cut at the end of its allocation; nothing if the address is wild.
using StringReader = std::function<std::optional<std::string>(uint64_t address)>;

/// What OpenCL C's printf writes for the operands of isa::Service::Print, in any locale; nothing if it fails.
std::optional<std::string> format_print(std::span<const uint64_t> operands, const StringReader& read_string);

/// The message that SYCL's devices give. The operands are the expression, the file, the line, the function,
/// and three numbers each of the global id and the local id.
std::string format_assertion(std::span<const uint64_t> operands, const StringReader& read_string);

}  // namespace lockstep::device
