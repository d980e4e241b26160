#pragma once

#include "frontend/shader.hpp"
#include "frontend/spirv/emitter.hpp"

// What the rest of the loader asks of its dialect for Vulkan's compute shaders.

namespace lockstep::frontend::spirv {

/// Adds a function that sets up the entry point's variables from a launch's arguments, and calls it.
Kernel add_shader_entry(Unit& unit, const Shader& shader);

/// Whether a pointer's type leads to an array of buffer descriptors, which is a private table of addresses.
bool is_descriptor_array(const Unit& unit, const Type& pointer);

// Each of these returns false if the instruction is not of its topic.

/// Whatever only shaders have, or do differently.
bool translate_shader_statement(Emitter& e, const Instruction& instruction);
bool translate_glsl_std(Emitter& e, const Instruction& instruction);
bool translate_matrix(Emitter& e, const Instruction& instruction);

// Two of GLSL.std.450. They take and give the columns of a square matrix, one after another.
Value determinant(Emitter& e, const Values& matrix, size_t side);
Values inverse(Emitter& e, const Values& matrix, size_t side);

}  // namespace lockstep::frontend::spirv
