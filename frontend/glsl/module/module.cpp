#include "frontend/glsl/module/module.hpp"

#include <algorithm>
#include <set>
#include <spirv_cross/spirv_glsl.hpp>

#include "isa/error.hpp"

namespace lockstep::frontend::glsl {
namespace {

/// Whether an instruction that the validator may not have seen is safe for SPIRV-Cross, which checks neither
/// lengths nor ids. One that is not says nothing about the shader.
bool is_sound(std::span<const uint32_t> words, uint32_t bound) {
  constexpr uint32_t kOpExtInstWithForwardRefs = 4433;
  switch (words[0] & spv::OpCodeMask) {
    case kOpExtInstWithForwardRefs:
    case spv::OpString:
    case spv::OpLine: return false;
    case spv::OpSource: return words.size() > 2;
    case spv::OpName:
    case spv::OpDecorate:
    case spv::OpDecorateId:
    case spv::OpDecorateString:
    case spv::OpExecutionMode:
    case spv::OpExecutionModeId: return words.size() > 2 && words[1] < bound;
    default: return true;
  }
}

/// SPIRV-Cross stumbles over debug information, which is in every instruction set but GLSL's own.
std::vector<uint32_t> sound_part(std::span<const uint32_t> module) {
  const uint32_t bound = module[3];
  std::vector<uint32_t> kept(module.begin(), module.begin() + kHeaderWords);
  std::set<uint32_t> sets;
  for (size_t at = kHeaderWords; at < module.size(); at += module[at] >> spv::WordCountShift) {
    const std::span<const uint32_t> words = module.subspan(at, module[at] >> spv::WordCountShift);
    const uint32_t op = words[0] & spv::OpCodeMask;
    if (op == spv::OpExtInstImport &&
        std::string_view(reinterpret_cast<const char*>(&words[2])) != "GLSL.std.450") {
      sets.insert(words[1]);
    } else if (is_sound(words, bound) && (op != spv::OpExtInst || !sets.contains(words[3]))) {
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
    return using_spirv_cross([&] { return glsl::reflect(sound_part(module)); });
  }

  std::string decompile(std::span<const uint32_t> module, const std::string& entry_point) override {
    return using_spirv_cross([&] {
      spirv_cross::CompilerGLSL compiler(sound_part(module));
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
