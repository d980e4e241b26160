#include "frontend/opencl_c/helper/compile.hpp"

#include <LLVMSPIRVLib.h>
#include <fmt/core.h>
#include <llvm/IR/Module.h>

#include <cstring>
#include <sstream>

#include "frontend/opencl_c/helper/clang.hpp"
#include "frontend/opencl_c/helper/options.hpp"
#include "frontend/opencl_c/helper/rewrites.hpp"
#include "isa/error.hpp"

namespace lockstep::frontend {
namespace {

void rewrite(llvm::Module& module) {
  legalize_globals(module);
  legalize_builtin_calls(module);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    mark_declarations(function);
    record_loop_extents(function);
    narrow_vector_accesses(function);
    expand_wide_arithmetic(function);
    legalize_function(function);
  }
  replace_unsupported_types(module);
}

/// Throws an InputError.
std::vector<uint32_t> translate(llvm::Module& module) {
  using enum SPIRV::ExtensionID;
  SPIRV::TranslatorOpts options(SPIRV::VersionNumber::SPIRV_1_3, {{SPV_EXT_shader_atomic_float_add, true},
                                                                  {SPV_EXT_shader_atomic_float_min_max, true},
                                                                  {SPV_INTEL_subgroups, true},
                                                                  {SPV_KHR_bit_instructions, true},
                                                                  {SPV_KHR_integer_dot_product, true},
                                                                  {SPV_KHR_no_integer_wrap_decoration, true},
                                                                  {SPV_KHR_subgroup_rotate, true}});
  options.setPreserveOCLKernelArgTypeMetadataThroughString(true);
  std::ostringstream stream;
  std::string error;
  if (!llvm::writeSpirv(&module, options, stream, error))
    throw InputError("cannot express this in SPIR-V: " + error);
  const std::string_view bytes = stream.view();
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  return words;
}

}  // namespace

CompileResult compile(const CompileRequest& request, LineInformation lines) {
  CompileResult result{.status = CompileStatus::BadOptions};
  try {
    const BuildOptions options = parse_build_options(request.options);
    result.status = CompileStatus::CompileError;
    if (llvm::Module* module = run_clang(request, options, lines, result)) {
      rewrite(*module);
      if (options.relaxes_maths) relax_maths(*module);
      result.spirv = translate(*module);
      result.status = CompileStatus::Success;
    }
  } catch (const InputError& error) {
    result.log += fmt::format("error: {}\n", error.what());
  }
  return result;
}

}  // namespace lockstep::frontend
