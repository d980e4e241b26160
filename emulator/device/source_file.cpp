#include "emulator/device/source_file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <iomanip>
#include <locale>
#include <memory>
#include <sstream>

#include "emulator/device/error.hpp"
#include "emulator/device/float_environment.hpp"

namespace lockstep::device {
namespace {

/// Far above any real input; it stops an endless one, such as /dev/zero, from taking all memory.
constexpr uint64_t kLongestStream = uint64_t{1} << 30;

struct Stage {
  std::string_view extension;
  std::string_view name;
};

constexpr Stage kGraphicsStages[] = {
    {".vert", "vertex"},   {".frag", "fragment"},
    {".geom", "geometry"}, {".tesc", "tessellation control"},
    {".mesh", "mesh"},     {".tese", "tessellation evaluation"},
    {".task", "task"},     {".rgen", "ray generation"},
};

void apply_options(frontend::glsl::Source& source, const std::string& options) {
  std::istringstream words(options);
  while (words >> std::ws, !words.eof()) {
    std::string flag;
    std::string value;
    words >> std::setw(2) >> flag;
    if ((flag != "-D" && flag != "-I") || !(words >> std::quoted(value)))
      refuse(Problem::BuildOptions, "the options of GLSL are -D NAME[=VALUE] and -I FOLDER, not '{}'",
             options);
    (flag == "-D" ? source.defines : source.include_folders).push_back(std::move(value));
  }
}

}  // namespace

std::string read_file(const std::filesystem::path& path, uint64_t most_bytes) {
  const auto fail = [&](int error) {
    refuse(Problem::Value, "cannot read '{}': {}", path.string(), std::strerror(error));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) fail(errno);
  std::error_code is_stream;
  const uintmax_t size = std::filesystem::file_size(path, is_stream);
  if (is_stream) most_bytes = std::min(most_bytes, kLongestStream);
  const auto check_size = [&](uint64_t bytes) {
    if (bytes > most_bytes)
      refuse(Problem::Value, "cannot read '{}': {}: the limit is {} bytes", path.string(),
             std::strerror(EFBIG), most_bytes);
  };
  std::string contents;
  if (!is_stream) {
    check_size(size);
    contents.reserve(size);
  }
  std::array<char, 1 << 16> block{};
  while (std::feof(file.get()) == 0) {
    contents.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) fail(errno);
    check_size(contents.size());
  }
  return contents;
}

std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension();
  for (char& letter : extension) letter = std::tolower(letter, std::locale::classic());
  return extension;
}

std::optional<Binary> read_compiled(const std::filesystem::path& path, std::string_view contents) {
  const DefaultFloatEnvironment for_literals;
  const std::string extension = extension_of(path);
  if (is_binary(contents)) return read_binary(contents);
  if (extension == ".spvasm" || frontend::is_spirv_binary(contents))
    return Binary{.modules = {frontend::read_spirv(contents)}};
  if (extension == ".spv") refuse(Problem::Binary, "it does not start with SPIR-V's magic number");
  return std::nullopt;
}

bool is_glsl(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".hlsl" || extension == ".wgsl" || extension == ".slang")
    refuse(Problem::Build, "of shader languages only GLSL is read: compile this one to SPIR-V first");
  const bool is_plain = extension == ".glsl";
  const auto* stage =
      std::ranges::find(kGraphicsStages, extension_of(is_plain ? path.stem() : path), &Stage::extension);
  if (stage != std::end(kGraphicsStages))
    refuse(Problem::Build, "it is a {} shader, and only compute shaders are supported", stage->name);
  return is_plain || extension == ".comp";
}

Compilation compile_glsl(frontend::glsl::Source source, const std::string& options) {
  apply_options(source, options);
  const DefaultFloatEnvironment for_folding;
  frontend::glsl::Compilation result = frontend::glsl::tools().compile(source);
  if (result.spirv.empty()) throw Error(Problem::Build, result.log);
  return {{.modules = {std::move(result.spirv)}}, std::move(result.log)};
}

std::string with_default_language(std::string_view options) {
  return fmt::format("{}{}", options.find("-cl-std=") == options.npos ? "-cl-std=CL3.0 " : "", options);
}

}  // namespace lockstep::device
