#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/spirv/instruction.hpp"

// What we ask of SPIRV-Tools. Each function throws an InputError with the tool's own message.

namespace lockstep::frontend::spirv {

std::vector<uint32_t> assemble(std::string_view source);
std::string disassemble(Words words);
/// One instruction as text, such as "OpCapability Shader"; empty if the tools do not know all of it.
std::string disassemble(const Instruction& instruction);
/// The name of the enumerant that is an instruction's operand number `index`, or else its number.
std::string enumerant(const Instruction& instruction, size_t index);
void run_validator(Words module);

}  // namespace lockstep::frontend::spirv
