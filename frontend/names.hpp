#pragma once

#include <string>

// SYCL names a kernel after a type, as the C++ ABI would name that type's name. Other names pass unchanged.

namespace lockstep::frontend {

std::string demangle(const std::string& name);

/// For messages, such as "main::{lambda#1}": without parameter lists, the runtime's wrappers, or template
/// arguments that would make it long. Two kernels may have the same.
std::string brief_name(const std::string& name);

/// Whether a file belongs to SYCL or to the C++ library. These are compiled with the program, and have lines.
bool is_library_header(const std::string& file);

}  // namespace lockstep::frontend
