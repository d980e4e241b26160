#pragma once

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>

#include "isa/module.hpp"

namespace lockstep::jit {

/// Says in DWARF which line of the source each piece of code comes from, for gdb and perf.
class LineTables {
 public:
  LineTables(llvm::Module& output, const isa::Module& module);

  /// Before any code is emitted for it.
  void describe(llvm::Function& output, const isa::Function& function);
  /// What the builder makes from now on comes from there.
  void locate(llvm::IRBuilderBase& ir, isa::Location location);
  void finish() { builder_.finalize(); }

 private:
  llvm::DIBuilder builder_;
  std::vector<llvm::DIFile*> files_;  ///< The module's, and then one for code that has none.
};

}  // namespace lockstep::jit
