#pragma once

#include <string_view>
#include <vector>

#include "emulator/cli/data/array.hpp"
#include "frontend/shader.hpp"

// From what the user writes for a shader's argument to its bytes. The forms are in docs/shaders.md, and each
// function throws an InputError for a text that is malformed or has the wrong type.

namespace lockstep::cli {

struct ShaderValueContext {
  uint64_t default_seed = 0;
  uint64_t most_bytes = 0;
  std::string_view element;  ///< For where neither the shader nor the text gives one.
};

/// A member's numbers.
Array parse_field(std::string_view text, const frontend::Field& field, const ShaderValueContext& context);
/// A block's memory.
Array parse_block(std::string_view text, const frontend::Block& block, const ShaderValueContext& context);
Array parse_texels(std::string_view text, const frontend::TexelFormat& format,
                   const ShaderValueContext& context);
std::vector<uint8_t> parse_constant(std::string_view text, const frontend::SpecializationConstant& constant);

/// Whether the text is a file or a generator, and not just numbers.
bool spells_buffer(std::string_view text);

/// The block's memory as one runtime array: of the elements of its only member, gaps included, or else of
/// its numbers.
frontend::Field as_field(const frontend::Block& block);

}  // namespace lockstep::cli
