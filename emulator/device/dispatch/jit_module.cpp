#include "emulator/device/dispatch/jit_module.hpp"

#include <cstdlib>
#include <sstream>

#include "frontend/installation.hpp"
#include "isa/error.hpp"

namespace lockstep::device {

namespace {

constexpr const char* kModule = "liblockstep-jit.so";

}  // namespace

std::filesystem::path jit_module_path() { return frontend::private_directory() / kModule; }

jit::Compiler& jit_compiler() {
  static jit::Compiler* const compiler = reinterpret_cast<jit::Compiler* (*)()>(
      frontend::load_private_module(kModule, jit::kEntryPoint, "JIT"))();
  return *compiler;
}

jit::Tools requested_tools() {
  const char* text = std::getenv("LOCKSTEP_JIT_SYMBOLS");
  jit::Tools tools;
  std::istringstream names(text != nullptr ? text : "");
  for (std::string name; std::getline(names, name, ',');) {
    if (name != "gdb" && name != "perf")
      throw InputError("LOCKSTEP_JIT_SYMBOLS: '" + name + "' is not one of gdb, perf");
    (name == "gdb" ? tools.gdb : tools.perf) = true;
  }
  return tools;
}

}  // namespace lockstep::device
