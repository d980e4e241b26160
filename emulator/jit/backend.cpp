#include "emulator/jit/backend.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Utils.h>

#include <map>
#include <mutex>

#include "emulator/jit/emit.hpp"
#include "emulator/jit/line_tables.hpp"
#include "emulator/jit/registration.hpp"
#include "isa/error.hpp"

namespace lockstep::jit {
namespace {

std::unique_ptr<llvm::TargetMachine> make_machine(const std::string& cpu, bool uses_narrow_lanes) {
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) throw InternalError(error);
  static const std::string host_features = [] {
    llvm::SubtargetFeatures features;
    for (const auto& feature : llvm::sys::getHostCPUFeatures())
      features.AddFeature(feature.first(), feature.second);
    return features.getString();
  }();
  std::string features = cpu.empty() ? host_features : "";
  // With it, LLVM packs the masks of several registers into one and unpacks them at every use.
  if (triple.isX86() && !uses_narrow_lanes) features += features.empty() ? "-avx512bw" : ",-avx512bw";
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, cpu.empty() ? llvm::sys::getHostCPUName() : cpu, features, options,
                                  llvm::Reloc::PIC_, llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
}

bool uses_narrow_lanes(const isa::Module& module) {
  return std::ranges::any_of(module.functions, [](const isa::Function& function) {
    return std::ranges::any_of(function.values, [](const isa::Instruction& value) {
      return value.type == isa::Type::I8 || value.type == isa::Type::I16;
    });
  });
}

/// A machine works out its instruction tables when it is first used, which takes as long as compiling a small
/// kernel. So machines are kept, and each is lent to one compilation at a time.
class MachineLoan {
 public:
  MachineLoan(const std::string& cpu, bool uses_narrow_lanes) {
    const Kind kind(cpu, uses_narrow_lanes);
    const std::lock_guard lock(mutex_);
    loan_ = idle_.extract(kind);
    if (!loan_) loan_ = idle_.extract(idle_.emplace(kind, make_machine(cpu, uses_narrow_lanes)));
  }
  ~MachineLoan() {
    const std::lock_guard lock(mutex_);
    idle_.insert(std::move(loan_));
  }
  MachineLoan(const MachineLoan&) = delete;
  MachineLoan& operator=(const MachineLoan&) = delete;

  llvm::TargetMachine* get() const { return loan_.mapped().get(); }

 private:
  using Kind = std::pair<std::string, bool>;
  using Machines = std::multimap<Kind, std::unique_ptr<llvm::TargetMachine>>;

  static inline std::mutex mutex_;
  static inline Machines idle_;
  Machines::node_type loan_;
};

Target describe(const llvm::TargetMachine& machine) {
  if (!machine.getTargetTriple().isX86()) return {};
  const auto has = [&](const char* features) {
    return machine.getMCSubtargetInfo()->checkFeatures(features);
  };
  const bool has_avx2 = has("+avx2");
  const bool has_avx512 = has("+avx512f,+avx512vl,+avx512dq");
  return {.register_bytes = has_avx512 ? 64U
                            : has_avx2 ? 32U
                                       : 16U,
          .is_x86 = true,
          .has_avx2 = has_avx2,
          .has_avx512 = has_avx512};
}

/// The ISA's passes have done the heavy work; these tidy up after widening.
void add_optimizations(llvm::legacy::PassManager& passes) {
  passes.add(llvm::createPromoteMemoryToRegisterPass());
  passes.add(llvm::createCFGSimplificationPass());
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createInstructionCombiningPass());
  passes.add(llvm::createLICMPass());
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createCFGSimplificationPass());
}

}  // namespace

void initialize_backend() {
  // Unwinding through LLVM leaks what it held, but by default it would end the host process.
  llvm::install_fatal_error_handler(
      [](void*, const char* reason, bool) { throw InternalError(std::string("LLVM: ") + reason); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  // Each checked access ends a block. Sinking would move sums past them all, and keep every term alive.
  // The register allocator gives up sooner on splitting ranges across thousands of blocks.
  const std::array options = {"lockstep", "-disable-machine-sink", "-grow-region-complexity-budget=1000"};
  llvm::cl::ParseCommandLineOptions(options.size(), options.data());
}

Object generate(const engine::Program& program, const std::string& cpu, Output output) {
  const MachineLoan loan(cpu, uses_narrow_lanes(*program.module));
  llvm::TargetMachine* const machine = loan.get();
  llvm::LLVMContext context;
  llvm::Module module("kernel", context);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  Object object;
  Remarks remarks;
  Target target = describe(*machine);
  if (output == Output::Remarks) target.remarks = &remarks;
  std::optional<LineTables> lines;
  if (output == Output::ObjectWithLines) target.lines = &lines.emplace(module, *program.module);
  emit_module(program, target, module, object.sites);
  if (lines) {
    lines->finish();
    module.getFunction(kKernelSymbol)->setName(described_symbol(program));
  }
  if (output == Output::Remarks) return {.remarks = remarks.take()};
  // LLVM would abort the process on bad IR.
  std::string complaint;
  if (llvm::raw_string_ostream stream(complaint); llvm::verifyModule(module, &stream))
    throw InternalError(complaint);

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  passes.add(new llvm::TargetLibraryInfoWrapperPass(machine->getTargetTriple()));
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine->getTargetIRAnalysis()));
  add_optimizations(passes);
  if (output != Output::Llvm) {
    const auto type =
        output == Output::Assembly ? llvm::CodeGenFileType::AssemblyFile : llvm::CodeGenFileType::ObjectFile;
    ensure(!machine->addPassesToEmitFile(passes, stream, nullptr, type),
           "LLVM cannot emit code for this host");
  }
  passes.run(module);
  if (output == Output::Llvm) module.print(stream, nullptr);
  object.bytes = bytes.str();
  return object;
}

}  // namespace lockstep::jit
