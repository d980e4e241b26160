#pragma once

#include <span>
#include <string>

#include "frontend/spirv/emitter.hpp"

// The ISA has no function pointers. A function's address is a number made from its name, so that it means the
// same in every program. A call through one is a call of a *dispatcher*, which is made when the program is
// linked and chooses among all the functions of that type whose addresses are taken.

namespace lockstep::frontend::spirv {

uint64_t function_address(const std::string& name);

/// The name of a function whose address is taken. It is unique in the program even if there is no linkage.
std::string indirect_name(const Module& module, Id function);

/// Returns false if the instruction is no such call.
bool translate_indirect_call(Emitter& e, const Instruction& instruction);

/// Exports the functions whose addresses the module takes, and gives their declarations.
std::vector<isa::Function> export_indirect_targets(Unit& unit);

/// An object that defines the dispatchers which `objects` declare.
isa::Object make_dispatchers(std::span<const isa::Object> objects, std::span<const isa::Function> targets);

}  // namespace lockstep::frontend::spirv
