#include "frontend/glsl/module/module.hpp"

#include <algorithm>
#include <set>
#include <spirv_cross/spirv_glsl.hpp>

#include "isa/error.hpp"

namespace lockstep::frontend::glsl {
namespace {

/// SPIRV-Cross stumbles over the debug information of newer compilers.
std::vector<uint32_t> without_non_semantic(std::span<const uint32_t> module) {
  constexpr uint32_t kOpExtInstWithForwardRefs = 4433;
  std::vector<uint32_t> kept(module.begin(), module.begin() + kHeaderWords);
  std::set<uint32_t> sets;
  for (size_t at = kHeaderWords; at < module.size(); at += module[at] >> spv::WordCountShift) {
    const std::span<const uint32_t> words = module.subspan(at, module[at] >> spv::WordCountShift);
    const uint32_t op = words[0] & spv::OpCodeMask;
    if (op == spv::OpExtInstImport &&
        std::string_view(reinterpret_cast<const char*>(&words[2])).starts_with("NonSemantic.")) {
      sets.insert(words[1]);
    } else if (op != kOpExtInstWithForwardRefs && (op != spv::OpExtInst || !sets.contains(words[3]))) {
      kept.insert(kept.end(), words.begin(), words.end());
    }
  }
  return kept;
}

/// Those that SPIRV-Cross uses without saying so.
void require_extensions(spirv_cross::CompilerGLSL& compiler) {
  const auto has = [&](spv::Capability capability) {
    return std::ranges::count(compiler.get_declared_capabilities(), capability) != 0;
  };
  if (has(spv::CapabilityInt64Atomics)) compiler.require_extension("GL_EXT_shader_atomic_int64");
  for (const auto& [capability, type] :
       {std::pair(spv::CapabilityInt8, "int8"), std::pair(spv::CapabilityInt16, "int16"),
        std::pair(spv::CapabilityInt64, "int64"), std::pair(spv::CapabilityFloat16, "float16")}) {
    if (has(spv::CapabilityGroupNonUniform) && has(capability))
      compiler.require_extension(std::string("GL_EXT_shader_subgroup_extended_types_") + type);
  }
}

auto using_spirv_cross(const auto& work) {
  try {
    return work();
  } catch (const spirv_cross::CompilerError& error) {
    throw InputError(std::string("SPIRV-Cross cannot take this module: ") + error.what());
  }
}

class Module final : public Tools {
 public:
  std::vector<Shader> reflect(std::span<const uint32_t> module) override {
    return using_spirv_cross([&] { return glsl::reflect(without_non_semantic(module)); });
  }

  std::string decompile(std::span<const uint32_t> module, const std::string& entry_point) override {
    return using_spirv_cross([&] {
      spirv_cross::CompilerGLSL compiler(without_non_semantic(module));
      compiler.set_entry_point(entry_point, spv::ExecutionModelGLCompute);
      compiler.set_common_options({.version = 460, .vulkan_semantics = true});
      require_extensions(compiler);
      return compiler.compile();
    });
  }
};

}  // namespace

extern "C" [[gnu::visibility("default")]] Tools* lockstep_glsl_tools() {
  static Module module;
  return &module;
}

}  // namespace lockstep::frontend::glsl
