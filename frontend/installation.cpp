#include "frontend/installation.hpp"

#include <dlfcn.h>
#include <link.h>

#include "isa/error.hpp"

namespace lockstep::frontend {
namespace {

std::filesystem::path find_root() {
  Dl_info info;
  link_map* binary = nullptr;
  ensure(dladdr1(reinterpret_cast<void*>(&find_root), &info, reinterpret_cast<void**>(&binary),
                 RTLD_DL_LINKMAP) != 0,
         "our own code is in no loaded file");
  // The main program is listed with no name.
  const char* path = binary->l_name[0] == '\0' ? "/proc/self/exe" : binary->l_name;
  std::error_code ignored;  // Shows later, as a helper that is not found.
  return std::filesystem::canonical(path, ignored).parent_path().parent_path();
}

// A library may be loaded by a relative path, so look before the host can change its directory.
[[gnu::constructor]] void find_root_on_load() { installation_root(); }

}  // namespace

std::filesystem::path installation_root() {
  // Never destroyed, since a thread may still be compiling while the process exits.
  static const auto* const root = new std::filesystem::path(find_root());
  return *root;
}

void* load_private_module(const char* file, const char* symbol, const char* description) {
  void* module = dlopen((private_directory() / file).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = module != nullptr ? dlsym(module, symbol) : nullptr;
  if (address == nullptr)
    throw std::runtime_error(std::string("cannot load Lockstep's ") + description + ": " + dlerror());
  return address;
}

}  // namespace lockstep::frontend
