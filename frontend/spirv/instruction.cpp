#include "frontend/spirv/instruction.hpp"

#include <spirv-tools/libspirv.h>

#include <string_view>

#include "frontend/spirv/newer.hpp"

namespace lockstep::frontend::spirv {

Instruction::Instruction(Words words)
    : op(static_cast<spv::Op>(words[0] & spv::OpCodeMask)), words(words), operands(words.subspan(1)) {
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(op, &has_result, &has_type);
  if (newer::is_instruction(op)) has_result = has_type = true;
  size_t used = 0;
  if (has_type) type = (*this)[used++];
  if (has_result) result = (*this)[used++];
  if (has_result && result == 0) invalid("the result of an {} has id 0", name());
  operands = operands.subspan(used);
}

uint32_t Instruction::operator[](size_t index) const {
  if (index >= operands.size()) invalid("an {} has too few operands", name());
  return operands[index];
}

Words Instruction::from(size_t index) const {
  if (index > operands.size()) invalid("an {} has too few operands", name());
  return operands.subspan(index);
}

std::string Instruction::string(size_t index) const {
  const Words rest = from(index);
  const std::string_view bytes(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
  const size_t length = bytes.find('\0');
  if (length == std::string_view::npos) invalid("a string in an {} has no end", name());
  return std::string(bytes.substr(0, length));
}

uint64_t Instruction::literal(size_t index, bool is_wide) const {
  return (*this)[index] | (is_wide ? uint64_t{(*this)[index + 1]} << 32 : 0);
}

std::string Instruction::name() const {
  const std::string_view known = spvOpcodeString(static_cast<uint32_t>(op));
  return known == "unknown" ? fmt::format("opcode {}", static_cast<uint32_t>(op))
                            : fmt::format("Op{}", known);
}

}  // namespace lockstep::frontend::spirv
