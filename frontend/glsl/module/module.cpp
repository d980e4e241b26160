#include "frontend/glsl/module/module.hpp"

#include <spirv_cross/spirv_glsl.hpp>

#include "isa/error.hpp"

namespace lockstep::frontend::glsl {
namespace {

auto using_spirv_cross(const auto& work) {
  try {
    return work();
  } catch (const spirv_cross::CompilerError& error) {
    throw InputError(std::string("SPIRV-Cross cannot take this module: ") + error.what());
  }
}

class Module final : public Tools {
 public:
  Compilation compile(const Source& source) override { return glsl::compile(source); }

  std::vector<Shader> reflect(std::span<const uint32_t> module) override {
    return using_spirv_cross([&] { return glsl::reflect(module); });
  }

  std::string decompile(std::span<const uint32_t> module, const std::string& entry_point) override {
    return using_spirv_cross([&] {
      spirv_cross::CompilerGLSL compiler(module.data(), module.size());
      compiler.set_entry_point(entry_point, spv::ExecutionModelGLCompute);
      compiler.set_common_options({.version = 460, .vulkan_semantics = true});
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
