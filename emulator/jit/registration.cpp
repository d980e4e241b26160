#include "emulator/jit/registration.hpp"

#include <fcntl.h>
#include <llvm/ExecutionEngine/JITEventListener.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/Object/SymbolSize.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>

#include "isa/error.hpp"

// LLVM's listeners speak gdb's JIT interface and perf's jitdump format, but only of objects that its own
// loader has placed. So this does not go through link() and load().

namespace lockstep::jit {
namespace {

class Memory final : public llvm::SectionMemoryManager {
 public:
  Memory() : SectionMemoryManager(nullptr, /*ReserveAlloc=*/true) {}

  uint64_t getSymbolAddress(const std::string& name) override {
    for (const auto& [known, address] : runtime_symbols()) {
      if (name == known) return address;
    }
    return 0;
  }
};

/// This is all that `perf report` needs for names, with no `perf inject`. perf decides where the file is.
void add_to_perf_map(const llvm::object::ObjectFile& placed) {
  const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  const int map =
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (map < 0) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  for (const auto& [symbol, size] : llvm::object::computeSymbolSizes(placed)) {
    if (llvm::cantFail(symbol.getType()) != llvm::object::SymbolRef::ST_Function) continue;
    dprintf(map, "%" PRIx64 " %" PRIx64 " %s\n", llvm::cantFail(symbol.getAddress()), size,
            llvm::cantFail(symbol.getName()).str().c_str());
  }
  close(map);
}

class RegisteredCode final : public engine::Code {
 public:
  RegisteredCode(Object object, const engine::Program& program, Tools tools)
      : program_(program), sites_(std::move(object.sites)) {
    const auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({object.bytes, "kernel"}));
    llvm::RuntimeDyld loader(memory_, memory_);
    const auto loaded = loader.loadObject(*file);
    if (!loader.hasError()) loader.finalizeWithMemoryManagerLocking();
    if (loader.hasError()) throw InternalError(loader.getErrorString().str());
    entry_ = reinterpret_cast<Entry*>(loader.getSymbol(described_symbol(program)).getAddress());

    if (tools.perf) add_to_perf_map(*loaded->getObjectForDebug(*file).getBinary());
    if (tools.perf) listeners_.push_back(llvm::JITEventListener::createPerfJITEventListener());
    if (tools.gdb) listeners_.push_back(llvm::JITEventListener::createGDBRegistrationListener());
    for (llvm::JITEventListener* listener : listeners_) listener->notifyObjectLoaded(key(), *file, *loaded);
  }
  RegisteredCode(const RegisteredCode&) = delete;
  RegisteredCode& operator=(const RegisteredCode&) = delete;

  ~RegisteredCode() override {
    for (llvm::JITEventListener* listener : listeners_) listener->notifyFreeingObject(key());
    memory_.deregisterEHFrames();
  }

  void run(const uint64_t* inputs, engine::Runtime& runtime) const override {
    run_entry(entry_, sites_, program_.width, inputs, runtime);
  }

 private:
  uint64_t key() const { return reinterpret_cast<uintptr_t>(this); }

  engine::Program program_;  // The sites point into it.
  std::vector<Site> sites_;
  Memory memory_;
  Entry* entry_;
  std::vector<llvm::JITEventListener*> listeners_;
};

}  // namespace

std::string described_symbol(const engine::Program& program) {
  return std::string(kKernelSymbol) + "." + program.module->functions[0].name;
}

std::unique_ptr<engine::Code> load_and_register(Object object, const engine::Program& program, Tools tools) {
  return std::make_unique<RegisteredCode>(std::move(object), program, tools);
}

}  // namespace lockstep::jit
