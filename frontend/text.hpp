#pragma once

#include <string>
#include <string_view>

namespace lockstep::frontend {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// For glslang and SPIRV-Tools, which know neither a byte order mark nor that a carriage return alone ends a
/// line.
inline std::string plain_text(std::string_view saved) {
  std::string text(saved.substr(saved.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
  for (size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

}  // namespace lockstep::frontend
