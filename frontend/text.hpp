#pragma once

#include <string>
#include <string_view>

#include "isa/byte_order_mark.hpp"

namespace lockstep::frontend {

/// For glslang and SPIRV-Tools, which know neither a byte order mark nor that a carriage return alone ends a
/// line.
inline std::string plain_text(std::string_view saved) {
  std::string text(saved.substr(byte_order_mark_size(saved)));
  for (size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

}  // namespace lockstep::frontend
