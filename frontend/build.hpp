#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/program.hpp"

// From SPIR-V to a Program. Every function here is thread-safe and throws an InputError for bad input.

namespace lockstep::frontend {

/// A SPIR-V module in the host's byte order.
using SpirvWords = std::vector<uint32_t>;

/// The little-endian bytes of a specialisation constant, by its SpecId. A bool is one byte.
using Specializations = std::map<uint32_t, std::vector<uint8_t>>;

/// Whether `bytes` start with SPIR-V's magic number, in either byte order.
bool is_spirv_binary(std::string_view bytes);

/// Reads a binary of either byte order, or assembles text. The result is not yet validated.
SpirvWords read_spirv(std::string_view bytes);

std::string disassemble(const SpirvWords& module);

/// For the OpenCL driver: throws an UnsupportedError if the module is for Vulkan or OpenGL.
void refuse_shader(const SpirvWords& module);

/// Checks that one module of kernels is valid and supported. It may still have unresolved imports.
void check_spirv(const SpirvWords& module);

/// The numbers of the capabilities that the module declares.
std::vector<uint32_t> declared_capabilities(const SpirvWords& module);

/// The size in bytes of each specialisation constant, by its SpecId.
std::map<uint32_t, size_t> specialization_sizes(const SpirvWords& module);

/// The module with these values as its constants' defaults. Ids that it does not have are ignored.
SpirvWords specialize(SpirvWords module, const Specializations& values);

/// Validates and translates the modules, and links them with each other and with the built-in library.
Program build_program(std::span<const SpirvWords> modules, const Specializations& values = {});

}  // namespace lockstep::frontend
