#include "frontend/glsl/helper/file_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <glslang/SPIRV/spirv.hpp>

#include "frontend/process/limits.hpp"

namespace lockstep::frontend::glsl {
namespace {

constexpr std::string_view kOpening = "<file ";
constexpr char kClosing = '>';

void add(std::vector<uint32_t>& module, spv::Op op, std::span<const uint32_t> operands) {
  module.push_back((1 + operands.size()) << spv::WordCountShift | op);
  module.insert(module.end(), operands.begin(), operands.end());
}

/// Garbling may have taken its zero byte.
std::string read_string(std::span<const uint32_t> words) {
  const auto* letters = reinterpret_cast<const char*>(words.data());
  return {letters, strnlen(letters, words.size_bytes())};
}

void add_string(std::vector<uint32_t>& module, uint32_t id, const std::string& text) {
  std::vector<uint32_t> operands(1 + text.size() / sizeof(uint32_t) + 1);
  operands[0] = id;
  text.copy(reinterpret_cast<char*>(&operands[1]), text.size());
  add(module, spv::OpString, operands);
}

}  // namespace

std::string FileNames::stand_in_for(const std::string& path) {
  const auto [known, is_new] = numbers_.try_emplace(path, paths_.size());
  if (is_new) paths_.push_back(path);
  return fmt::format("{}{}{}", kOpening, known->second, kClosing);
}

std::string FileNames::restore(std::string text) const {
  for (size_t at = text.find(kOpening); at != std::string::npos; at = text.find(kOpening, at)) {
    size_t number = paths_.size();
    const char* end = std::from_chars(&text[at + kOpening.size()], text.data() + text.size(), number).ptr;
    if (number >= paths_.size() || *end != kClosing) {
      ++at;
      continue;
    }
    text.replace(at, end + 1 - &text[at], paths_[number]);
    at += paths_[number].size();
  }
  return text;
}

std::vector<uint32_t> FileNames::restore(std::span<const uint32_t> module) const {
  constexpr size_t kHeaderWords = 5;
  constexpr size_t kOperandsBeforeText = 3;  // The language, its version and the file.
  std::vector<uint32_t> restored(module.begin(), module.begin() + kHeaderWords);
  for (auto rest = module.subspan(kHeaderWords); !rest.empty();) {
    const auto op = static_cast<spv::Op>(rest[0] & spv::OpCodeMask);
    const size_t count = rest[0] >> spv::WordCountShift;
    // glslang lets the length of an instruction overflow.
    if (count == 0 || count > rest.size() || (op == spv::OpString && count == 1))
      refuse_past_limit("65535 words in one SPIR-V instruction: an array's initialiser is too long");
    const std::span<const uint32_t> operands = rest.subspan(1, count - 1);
    rest = rest.subspan(1 + operands.size());
    switch (op) {
      case spv::OpString: add_string(restored, operands[0], restore(read_string(operands.subspan(1)))); break;
      case spv::OpSource:
        add(restored, op, operands.first(std::min(operands.size(), kOperandsBeforeText)));
        break;
      case spv::OpSourceContinued: break;
      default: add(restored, op, operands);
    }
  }
  return restored;
}

}  // namespace lockstep::frontend::glsl
