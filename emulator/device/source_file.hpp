#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "emulator/device/program.hpp"
#include "frontend/glsl/tools.hpp"

// Programs as users keep them, for the command line and the C++ API. Bad input throws an InputError.

namespace lockstep::device {

/// All of a file or a stream. A file with more than `most_bytes` is refused unread.
std::string read_file(const std::filesystem::path& path, uint64_t most_bytes = UINT64_MAX);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

/// The program in a file that holds SPIR-V or one of our binaries; nothing if it is to be taken as source.
std::optional<Binary> read_compiled(const std::filesystem::path& path, std::string_view contents);

/// Whether the name is that of a GLSL file. Throws an Error if it is that of a graphics stage, or of another
/// shader language.
bool is_glsl(const std::filesystem::path& path);

/// `options` may add to the source's macros and folders with -D and -I. Throws an Error whose message is the
/// log.
Compilation compile_glsl(frontend::glsl::Source source, const std::string& options);

/// Chooses OpenCL C 3.0 unless the options name a version. OpenCL's own default, 1.2, has no subgroups.
std::string with_default_language(std::string_view options);

}  // namespace lockstep::device
