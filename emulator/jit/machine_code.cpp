#include "emulator/jit/machine_code.hpp"

#include <sys/mman.h>

#include <cstring>
#include <system_error>
#include <unordered_map>
#include <utility>

namespace lockstep::jit {
namespace {

/// In the order of the text form, which is all that two equal modules are sure to share.
std::vector<const isa::Instruction*> instructions_of(const isa::Module& module) {
  std::vector<const isa::Instruction*> instructions;
  for (const isa::Function& function : module.functions) {
    for (const isa::Block& block : function.blocks) {
      for (const isa::Value value : block) instructions.push_back(&function[value]);
    }
  }
  return instructions;
}

struct Unmap {
  size_t size;
  void operator()(char* pages) const { munmap(pages, size); }
};
using Pages = std::unique_ptr<char[], Unmap>;

Pages map_executable(const MachineCode& code) {
  const size_t size = code.image.size();
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  Pages pages(static_cast<char*>(start), {size});
  code.image.copy(pages.get(), size);
  const auto symbols = runtime_symbols();
  for (const auto& [offset, symbol] : code.imports)
    std::memcpy(&pages[offset], &symbols.at(symbol).second, sizeof(uint64_t));
  if (mprotect(start, size, PROT_READ | PROT_EXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make compiled code executable");
  __builtin___clear_cache(pages.get(), pages.get() + size);
  return pages;
}

class LoadedCode final : public engine::Code {
 public:
  LoadedCode(MachineCode code, const engine::Program& program)
      : program_(program),
        pages_(map_executable(code)),
        entry_(reinterpret_cast<Entry*>(&pages_[code.entry])),
        sites_(std::move(code.sites)) {
    const std::vector<const isa::Instruction*> instructions = instructions_of(*program.module);
    size_t next = 0;
    for (Site& site : sites_) {
      for (Site::Member& member : site.members)
        member.instruction = instructions.at(code.site_instructions.at(next++));
    }
  }

  void run(const uint64_t* inputs, engine::Runtime& runtime) const override {
    run_entry(entry_, sites_, program_.width, inputs, runtime);
  }

 private:
  engine::Program program_;  // The sites point into it.
  Pages pages_;
  Entry* entry_;
  std::vector<Site> sites_;
};

}  // namespace

void MachineCode::set_sites(std::vector<Site> bound, const isa::Module& module) {
  std::unordered_map<const isa::Instruction*, uint32_t> places;
  for (const isa::Instruction* instruction : instructions_of(module))
    places.emplace(instruction, places.size());
  sites = std::move(bound);
  for (Site& site : sites) {
    for (Site::Member& member : site.members)
      site_instructions.push_back(places.at(std::exchange(member.instruction, nullptr)));
  }
}

std::unique_ptr<engine::Code> load(MachineCode code, const engine::Program& program) {
  return std::make_unique<LoadedCode>(std::move(code), program);
}

}  // namespace lockstep::jit
