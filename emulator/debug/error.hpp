#pragma once

#include <fmt/format.h>

#include "isa/error.hpp"

namespace lockstep::debug {

/// Refuses a request or a command, after which debugging goes on. The message is in whole sentences.
template <class... Values>
[[noreturn]] void fail(fmt::format_string<Values...> message, Values&&... values) {
  throw InputError(fmt::format(message, std::forward<Values>(values)...));
}

}  // namespace lockstep::debug
