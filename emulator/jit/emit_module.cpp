#include "emulator/jit/backend.hpp"
#include "emulator/jit/emit.hpp"
#include "emulator/jit/emit_function.hpp"
#include "emulator/jit/line_tables.hpp"

namespace lockstep::jit {
namespace {

llvm::Function* declare(llvm::Module& module, const isa::Function& function, const isa::Shapes& shapes,
                        bool is_kernel) {
  llvm::LLVMContext& context = module.getContext();
  std::vector<llvm::Type*> parameters(kMaskArgument, llvm::PointerType::get(context, 0));
  if (!is_kernel) parameters.push_back(llvm::Type::getIntNTy(context, shapes.width));
  for (isa::Value index = 0; index < function.parameters.size(); ++index) {
    parameters.push_back(
        llvm_type(context, function.parameters[index], shapes.is_uniform(index) ? 0 : shapes.width));
  }
  std::vector<llvm::Type*> results;
  results.reserve(function.results.size());
  for (const isa::Type type : function.results) results.push_back(llvm_type(context, type, shapes.width));
  llvm::Type* result =
      results.empty() ? llvm::Type::getVoidTy(context) : llvm::StructType::get(context, results);
  // The prefix keeps users' names apart from LLVM's and from ours.
  llvm::Function* output =
      llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                             is_kernel ? llvm::Function::ExternalLinkage : llvm::Function::InternalLinkage,
                             is_kernel ? kKernelSymbol : "call." + function.name, module);
  output->setDoesNotThrow();
  output->addFnAttr("prefer-vector-width", "512");
  output->addFnAttr("min-legal-vector-width", "512");
  return output;
}

}  // namespace

void emit_module(const engine::Program& program, const Target& target, llvm::Module& module,
                 std::vector<Site>& sites) {
  const std::vector<isa::Function>& functions = program.module->functions;
  const std::vector<isa::Shapes> shapes = isa::analyze_shapes(*program.module, program.width);
  const Streams streams(program);
  std::vector<llvm::Function*> outputs;
  outputs.reserve(functions.size());
  for (size_t index = 0; index < functions.size(); ++index)
    outputs.push_back(declare(module, functions[index], shapes[index], index == 0));
  for (size_t index = 0; index < functions.size(); ++index) {
    if (target.lines != nullptr) target.lines->describe(*outputs[index], functions[index]);
    Wave wave(functions[index], shapes[index], target, *outputs[index], sites);
    emit_function(wave, {outputs, streams, program.has_tight_bounds});
  }
}

}  // namespace lockstep::jit
