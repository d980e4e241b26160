#include "emulator/device/dispatch/jit_module.hpp"

#include <dlfcn.h>

#include <stdexcept>

#include "frontend/installation.hpp"

namespace lockstep::device {

std::filesystem::path jit_module_path() { return frontend::private_directory() / "liblockstep-jit.so"; }

jit::Compiler& jit_compiler() {
  static jit::Compiler* const compiler = [] {
    void* module = dlopen(jit_module_path().c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = module != nullptr ? dlsym(module, jit::kEntryPoint) : nullptr;
    if (entry == nullptr) throw std::runtime_error(std::string("cannot load Lockstep's JIT: ") + dlerror());
    return reinterpret_cast<jit::Compiler* (*)()>(entry)();
  }();
  return *compiler;
}

}  // namespace lockstep::device
