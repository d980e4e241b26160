#pragma once

namespace llvm {
class Module;
}

namespace lockstep::frontend {

/// The translator cannot write an initialiser that holds an address as an integer, or variables that point at
/// each other. This leaves zeros there, and lists each such place with its address in the variable
/// `__lockstep_late_addresses`, from which the loader fills them in.
void move_late_addresses(llvm::Module& module);

}  // namespace lockstep::frontend
