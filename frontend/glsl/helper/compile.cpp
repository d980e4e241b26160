#include "frontend/glsl/helper/compile.hpp"

#include <fmt/core.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "frontend/glsl/helper/file_names.hpp"
#include "frontend/process/limits.hpp"
#include "frontend/text.hpp"

namespace lockstep::frontend::glsl {
namespace {

namespace fs = std::filesystem;

constexpr int kDefaultVersion = 450;
constexpr int kVulkanDialect = 100;
constexpr size_t kDeepestInclude = 200;
constexpr auto kRules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

/// As glslang can read it. It predates maximal reconvergence, which always holds here, so a request for that
/// becomes one for the weaker promise that it knows.
std::string prepared(std::string_view saved) {
  std::string text = plain_text(saved);
  replace_all(text, "GL_EXT_maximal_reconvergence", "GL_EXT_subgroup_uniform_control_flow");
  replace_all(text, "maximally_reconverges", "subgroup_uniform_control_flow");
  return text;
}

/// The extension also makes glslang name files, not number them.
std::string make_preamble(const std::vector<std::string>& defines) {
  std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n";
  for (const std::string& define : defines) {
    const size_t equals = define.find('=');
    preamble += fmt::format("#define {} {}\n", define.substr(0, equals),
                            equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  return preamble;
}

class Includer final : public glslang::TShader::Includer {
 public:
  Includer(const Source& source, FileNames& names) : folders_(source.include_folders), names_(names) {
    meter_.add_file(source.text.size());
  }

  /// If this finds nothing, glslang tries the other.
  IncludeResult* includeLocal(const char* name, const char* includer, size_t depth) override {
    return open(fs::path(names_.restore(includer)).parent_path() / name, depth);
  }

  IncludeResult* includeSystem(const char* name, const char* /*includer*/, size_t depth) override {
    for (const std::string& folder : folders_) {
      if (IncludeResult* found = open(fs::path(folder) / name, depth)) return found;
    }
    return fail("it is not found");
  }

  void releaseInclude(IncludeResult* /*result*/) override {}

 private:
  IncludeResult* open(const fs::path& path, size_t depth) {
    std::error_code missing;
    const uintmax_t size = fs::file_size(path, missing);
    if (missing) return nullptr;
    // After a mere error glslang goes on, and a header that includes itself twice would take for ever.
    if (depth > kDeepestInclude)
      refuse_past_limit(fmt::format("{} levels of includes, at '{}'", kDeepestInclude, path.string()));
    meter_.add_file(size);
    const std::ifstream file(path, std::ios::binary);
    return file ? keep(names_.stand_in_for(path), prepared((std::ostringstream() << file.rdbuf()).str()))
                : nullptr;
  }

  /// With no name, the text is an error message.
  IncludeResult* fail(std::string why) { return keep({}, std::move(why)); }

  IncludeResult* keep(const std::string& name, std::string text) {
    const std::string& kept = texts_.emplace_back(std::move(text));
    return &results_.emplace_back(name, kept.data(), kept.size(), nullptr);
  }

  const std::vector<std::string>& folders_;
  FileNames& names_;
  SourceMeter meter_;
  std::deque<std::string> texts_;
  std::deque<IncludeResult> results_;
};

/// From "ERROR: FILE:LINE: what" to "FILE:LINE: error: what", without the lines that only sum up.
std::string reformat(const std::string& log) {
  std::string result;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    line.erase(line.find_last_not_of(' ') + 1);
    if (line.empty() || line.ends_with("No code generated.") || line.ends_with("compilation terminated"))
      continue;
    const bool is_error = line.starts_with("ERROR: ");
    if (is_error || line.starts_with("WARNING: ")) {
      line.erase(0, line.find(' ') + 1);
      const size_t place = line.find(": '");
      line.insert(place == std::string::npos ? 0 : place + 2, is_error ? "error: " : "warning: ");
    }
    result += line + '\n';
  }
  // So says its parser when its own stack is full.
  replace_all(result, "'' :  memory exhausted", "an expression or a statement is too deeply nested");
  return result;
}

/// The device has limits of its own, and checks them at a launch.
TBuiltInResource make_limits() {
  TBuiltInResource limits = *GetDefaultResources();
  limits.maxComputeWorkGroupSizeZ = limits.maxComputeWorkGroupSizeX;
  return limits;
}

}  // namespace

Compilation run_glslang(const Source& source) {
  [[maybe_unused]] static const bool is_initialized = glslang::InitializeProcess();

  FileNames names;
  Includer includer(source, names);
  const std::string text = prepared(source.text);
  const std::string preamble = make_preamble(source.defines);
  const char* const characters = text.data();
  const int length = static_cast<int>(text.size());
  const std::string stand_in = names.stand_in_for(source.file_name);
  const char* const name = stand_in.c_str();
  glslang::TShader shader(EShLangCompute);
  shader.setStringsWithLengthsAndNames(&characters, &length, &name, 1);
  shader.setPreamble(preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, kVulkanDialect);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);

  const TBuiltInResource limits = make_limits();
  glslang::TProgram program;
  program.addShader(&shader);
  const bool is_valid =
      shader.parse(&limits, kDefaultVersion, false, kRules, includer) && program.link(kRules);
  Compilation result{.log = names.restore(reformat(std::string(shader.getInfoLog()) + program.getInfoLog()))};
  if (!is_valid) return result;

  glslang::TIntermediate& code = *program.getIntermediate(EShLangCompute);
  code.setSourceFile(name);
  spv::SpvBuildLogger logger;
  glslang::SpvOptions options{.generateDebugInfo = true};
  std::vector<uint32_t> module;
  glslang::GlslangToSpv(code, module, &logger, &options);
  result.spirv = names.restore(module);
  result.log += logger.getAllMessages();
  return result;
}

}  // namespace lockstep::frontend::glsl
