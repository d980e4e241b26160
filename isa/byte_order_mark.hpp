#pragma once

#include <string_view>

namespace lockstep {

/// Windows editors put it at the start of a file in UTF-8.
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// How many bytes it takes at the start of this text.
constexpr size_t byte_order_mark_size(std::string_view text) {
  return text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
}

}  // namespace lockstep
