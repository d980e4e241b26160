#include "frontend/spirv/tools.hpp"

#include <spirv-tools/libspirv.hpp>

#include "frontend/spirv/module.hpp"

namespace lockstep::frontend::spirv {
namespace {

/// Keeps the first error.
struct Tools : spvtools::SpirvTools {
  Tools() : SpirvTools(SPV_ENV_UNIVERSAL_1_6) {
    SetMessageConsumer(
        [this](spv_message_level_t level, const char*, const spv_position_t& at, const char* text) {
          if (level > SPV_MSG_ERROR || !message.empty()) return;
          message = trim(text);
          position = at;
        });
  }

  static std::string trim(std::string text) { return text.erase(text.find_last_not_of(" \n") + 1); }

  std::string message;
  spv_position_t position{};
};

// The tools do not know this execution mode, so a number stands for it in their input and another mode, which
// no compute shader has, in their output.
constexpr std::string_view kReconverges = " MaximallyReconvergesKHR";
constexpr spv::ExecutionMode kStandIn = spv::ExecutionMode::PointMode;
constexpr std::string_view kStandInName = " PointMode";

/// Where it is the last word of an OpExecutionMode.
void rename_mode(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = text.find("OpExecutionMode "); at != std::string::npos;
       at = text.find("OpExecutionMode ", at + 1)) {
    const size_t found = std::string_view(text).substr(0, text.find('\n', at)).find(from, at);
    if (found != std::string::npos) text.replace(found, from.size(), to);
  }
}

}  // namespace

std::vector<uint32_t> assemble(std::string_view source) {
  std::string text(source);
  rename_mode(text, kReconverges, fmt::format(" !{}", static_cast<uint32_t>(kMaximallyReconverges)));
  Tools tools;
  std::vector<uint32_t> words;
  if (!tools.Assemble(text.data(), text.size(), &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS)) {
    invalid("line {}, column {}: {}", tools.position.line + 1, tools.position.column + 1, tools.message);
  }
  return words;
}

std::string disassemble(Words words) {
  std::vector<uint32_t> module(words.begin(), words.end());
  const Module parsed(words);
  for (const Instruction& instruction : parsed.declarations) {
    if (instruction.op == OpExecutionMode && spv::ExecutionMode{instruction[1]} == kMaximallyReconverges)
      module[&instruction.operands[1] - words.data()] = static_cast<uint32_t>(kStandIn);
  }
  Tools tools;
  std::string text;
  const uint32_t options = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
  if (!tools.Disassemble(module.data(), module.size(), &text, options)) invalid("{}", tools.message);
  rename_mode(text, kStandInName, kReconverges);
  return text;
}

std::string disassemble(const Instruction& instruction) {
  std::vector<uint32_t> module = {spv::MagicNumber, spv::Version, 0, ~0U, 0};
  module.insert(module.end(), instruction.words.begin(), instruction.words.end());
  std::string text;
  return Tools().Disassemble(module, &text, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER) ? Tools::trim(text) : "";
}

std::string enumerant(const Instruction& instruction, size_t index) {
  const std::string text = disassemble(instruction);
  if (text.empty()) return std::to_string(instruction[index]);
  size_t start = 0;
  for (size_t skipped = 0; skipped <= index; ++skipped) start = text.find(' ', start) + 1;
  return text.substr(start, text.find(' ', start) - start);
}

void run_validator(Words module) {
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);
  // C lets a kernel take more than the 255 arguments that every SPIR-V consumer must accept.
  options.SetUniversalLimit(spv_validator_limit_max_function_args, 0xFFFF);
  Tools tools;
  if (!tools.Validate(module.data(), module.size(), options)) invalid("{}", tools.message);
}

}  // namespace lockstep::frontend::spirv
