#pragma once

#include "frontend/spirv/module.hpp"

namespace lockstep::frontend::spirv {

/// Throws an InputError that names the first capability, extension or model that we lack.
void check_support(const Module& module);

/// Whether an OpCapability is one of those for subgroups that kernels and shaders share.
bool is_for_subgroups(const Instruction& capability);

/// Entry points, their modes and all decorations but OpDecorate, none of which the validator is shown.
bool is_left_to_the_loader(spv::Op op);

/// Whether an OpCapability allows only hints.
bool is_hint(const Instruction& capability);

/// Whether SPIRV-Tools would refuse the module for an extension that we support. Only the loader checks it
/// then.
bool is_beyond_the_validator(const Module& module);

/// Throws an InputError if the module is invalid in any way but those that real compilers are known for.
void validate(const Module& module);

/// For a module of shaders: checks its support, then its validity.
void check_shader(const Module& module);

}  // namespace lockstep::frontend::spirv
