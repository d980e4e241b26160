#include "emulator/engine/host.hpp"
#include "emulator/jit/backend.hpp"
#include "emulator/jit/jit.hpp"
#include "emulator/jit/link.hpp"
#include "emulator/jit/registration.hpp"

namespace lockstep::jit {
namespace {

class LlvmCompiler final : public Compiler {
 public:
  LlvmCompiler() { initialize_backend(); }

  MachineCode compile(const engine::Program& program, const std::string& cpu) override {
    Object object = generate(program, cpu.empty() ? engine::host_stand_in() : cpu, Output::Object);
    MachineCode code = link(object.bytes);
    code.set_sites(std::move(object.sites), *program.module);
    return code;
  }
  std::unique_ptr<engine::Code> compile_for(Tools tools, const engine::Program& program) override {
    return load_and_register(generate(program, engine::host_stand_in(), Output::ObjectWithLines), program,
                             tools);
  }
  std::string llvm_text(const engine::Program& program) override {
    return generate(program, engine::host_stand_in(), Output::Llvm).bytes;
  }
  std::string assembly(const engine::Program& program) override {
    return generate(program, engine::host_stand_in(), Output::Assembly).bytes;
  }
  std::vector<Remark> remarks(const engine::Program& program) override {
    return generate(program, engine::host_stand_in(), Output::Remarks).remarks;
  }
};

}  // namespace
}  // namespace lockstep::jit

extern "C" {

[[gnu::visibility("default")]] lockstep::jit::Compiler* lockstep_jit_compiler() {
  static auto* const compiler = new lockstep::jit::LlvmCompiler;
  return compiler;
}
}
