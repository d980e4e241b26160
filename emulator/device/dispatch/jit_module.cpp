#include "emulator/device/dispatch/jit_module.hpp"

#include "frontend/installation.hpp"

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

}  // namespace lockstep::device
