#include "emulator/jit/line_tables.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Support/FileSystem.h>

#include "isa/passes/edit.hpp"

namespace lockstep::jit {

LineTables::LineTables(llvm::Module& output, const isa::Module& module) : builder_(output) {
  constexpr unsigned kDwarfVersion = 4;
  output.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
  output.addModuleFlag(llvm::Module::Warning, "Dwarf Version", kDwarfVersion);
  llvm::SmallString<0> folder;
  if (llvm::sys::fs::current_path(folder)) folder = ".";
  for (const std::string& file : module.files) files_.push_back(builder_.createFile(file, folder));
  files_.push_back(builder_.createFile("<unknown>", folder));
  builder_.createCompileUnit(llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_C99), files_.front(), "Lockstep",
                             /*isOptimized=*/true, "", 0);
}

void LineTables::describe(llvm::Function& output, const isa::Function& function) {
  isa::Location first;
  isa::for_each_instruction(function, [&](isa::Value, const isa::Instruction& instruction) {
    if (first.line == 0) first = instruction.location;
  });
  llvm::DIFile* file = first.line != 0 ? files_[first.file] : files_.back();
  output.setSubprogram(
      builder_.createFunction(file, function.name, "", file, first.line,
                              builder_.createSubroutineType(builder_.getOrCreateTypeArray({})), first.line,
                              llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition));
}

void LineTables::locate(llvm::IRBuilderBase& ir, isa::Location location) {
  llvm::DIScope* scope = ir.GetInsertBlock()->getParent()->getSubprogram();
  // What lowering has added stays with the line before it. gdb and perf would show a line 0.
  if (location.line == 0 && ir.getCurrentDebugLocation()) return;
  if (location.line != 0 && files_[location.file] != scope->getFile())
    scope = builder_.createLexicalBlockFile(scope, files_[location.file]);
  const unsigned line =
      location.line != 0 ? location.line : ir.GetInsertBlock()->getParent()->getSubprogram()->getLine();
  ir.SetCurrentDebugLocation(llvm::DILocation::get(ir.getContext(), line, location.column, scope));
}

}  // namespace lockstep::jit
