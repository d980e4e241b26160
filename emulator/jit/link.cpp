#include "emulator/jit/link.hpp"

#include <llvm/ExecutionEngine/JITLink/ELF.h>
#include <llvm/Support/Process.h>

#include <algorithm>

#include "emulator/jit/backend.hpp"
#include "isa/error.hpp"

// JITLink lays the object out in memory of its own, and we take a copy. The code is position-independent, so
// the only addresses in it are the imports' slots in the global offset table.

namespace lockstep::jit {
namespace {

namespace jitlink = llvm::jitlink;

/// Stands for each import. No branch reaches it, so every call keeps going through its slot.
constexpr uint64_t kFarAway = uint64_t{1} << 62;

uint64_t find_runtime_symbol(std::string_view name) {
  const auto symbols = runtime_symbols();
  const auto found = std::ranges::find_if(symbols, [&](const auto& symbol) { return name == symbol.first; });
  if (found == symbols.end()) throw InternalError("compiled code calls " + std::string(name));
  return found - symbols.begin();
}

MachineCode copy_out(jitlink::LinkGraph& graph) {
  std::vector<const jitlink::Block*> blocks;
  uint64_t start = UINT64_MAX, end = 0;
  for (const jitlink::Block* block : graph.blocks()) {
    if (block->getSection().getMemLifetime() != llvm::orc::MemLifetime::Standard) continue;
    blocks.push_back(block);
    start = std::min(start, block->getAddress().getValue());
    end = std::max(end, block->getRange().End.getValue());
  }
  MachineCode code{std::string(end - start, '\0')};
  for (const jitlink::Block* block : blocks) {
    const uint64_t offset = block->getAddress().getValue() - start;
    if (!block->isZeroFill()) std::ranges::copy(block->getContent(), &code.image[offset]);
    for (const jitlink::Edge& edge : block->edges()) {
      const bool is_address = llvm::StringRef(graph.getEdgeKindName(edge.getKind())) == "Pointer64";
      ensure(is_address == edge.getTarget().isExternal(), "compiled code depends on where it is loaded");
      if (is_address)
        code.imports.push_back({offset + edge.getOffset(), find_runtime_symbol(*edge.getTarget().getName())});
    }
  }
  for (const jitlink::Symbol* symbol : graph.defined_symbols()) {
    if (symbol->hasName() && *symbol->getName() == kKernelSymbol)
      code.entry = symbol->getAddress().getValue() - start;
  }
  return code;
}

struct Linking {
  jitlink::InProcessMemoryManager memory{llvm::sys::Process::getPageSizeEstimate()};
  MachineCode code;
  std::string failure;
};

/// Answers every request at once, so a link is over when link_ELF() returns.
class Client final : public jitlink::JITLinkContext {
 public:
  explicit Client(Linking& linking) : JITLinkContext(nullptr), linking_(linking) {}

  jitlink::JITLinkMemoryManager& getMemoryManager() override { return linking_.memory; }

  void lookup(const LookupMap& symbols,
              std::unique_ptr<jitlink::JITLinkAsyncLookupContinuation> then) override {
    jitlink::AsyncLookupResult addresses;
    for (const auto& symbol : symbols)
      addresses[symbol.first] = {llvm::orc::ExecutorAddr(kFarAway), llvm::JITSymbolFlags::Exported};
    then->run(std::move(addresses));
  }

  llvm::Error modifyPassConfig(jitlink::LinkGraph&, jitlink::PassConfiguration& passes) override {
    passes.PostFixupPasses.emplace_back([this](jitlink::LinkGraph& graph) {
      linking_.code = copy_out(graph);
      return llvm::Error::success();
    });
    return llvm::Error::success();
  }

  llvm::Error notifyResolved(jitlink::LinkGraph&) override { return llvm::Error::success(); }
  void notifyFailed(llvm::Error error) override { linking_.failure = llvm::toString(std::move(error)); }
  void notifyFinalized(jitlink::JITLinkMemoryManager::FinalizedAlloc allocation) override {
    llvm::consumeError(linking_.memory.JITLinkMemoryManager::deallocate(std::move(allocation)));
  }

 private:
  Linking& linking_;
};

}  // namespace

MachineCode link(std::string_view object) {
  const auto names = std::make_shared<llvm::orc::SymbolStringPool>();  // Must outlive the whole link.
  auto graph = jitlink::createLinkGraphFromELFObject({object, "kernel"}, names);
  if (!graph) throw InternalError(llvm::toString(graph.takeError()));
  Linking linking;
  jitlink::link_ELF(std::move(*graph), std::make_unique<Client>(linking));
  if (!linking.failure.empty()) throw InternalError(linking.failure);
  return std::move(linking.code);
}

}  // namespace lockstep::jit
