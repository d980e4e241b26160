#pragma once

#include <filesystem>

namespace lockstep::frontend {

/// The folder that holds our bin/ and lib/, in the build tree or installed. The caller's own binary must
/// lie directly in one of the two.
std::filesystem::path installation_root();

/// Where the helpers and the modules are.
inline std::filesystem::path private_directory() { return installation_root() / "lib" / "lockstep"; }

inline std::filesystem::path compiler_helper_path() { return private_directory() / "lockstep-compiler"; }

/// Loads a module from there, for good, and gives the address of a symbol in it. Throws if it cannot.
void* load_private_module(const char* file, const char* symbol, const char* description);

}  // namespace lockstep::frontend
