#include "emulator/device/dispatch/listing.hpp"

#include <fmt/format.h>

#include <array>
#include <set>
#include <tuple>

#include "emulator/device/dispatch/jit_module.hpp"
#include "emulator/device/dispatch/width.hpp"
#include "emulator/device/float_environment.hpp"
#include "isa/text.hpp"

namespace lockstep::device {
namespace {

using isa::Op;

// By Remark::Kind.
constexpr std::array<std::string_view, 4> kKinds = {"gather", "scatter", "per-lane", "bounds-check"};
// By isa::Space.
constexpr std::array<std::string_view, 5> kSpaces = {"memory", "private memory", "local memory",
                                                     "global memory", "constant memory"};

std::string name_memory(const frontend::Kernel& kernel, const jit::Remark& remark) {
  for (size_t index = 0; index < kernel.parameters.size(); ++index) {
    const std::string& name = kernel.parameters[index].name;
    if (remark.base_input == isa::input::argument(index))
      return name.empty() ? fmt::format("argument {}", index) : fmt::format("'{}'", name);
  }
  return std::string(kSpaces[static_cast<size_t>(remark.instruction->as<isa::Access>().space)]);
}

std::string name_operation(const frontend::Kernel& kernel, const jit::Remark& remark) {
  const isa::Instruction& instruction = *remark.instruction;
  switch (instruction.op) {
    case Op::Read: return "read of " + name_memory(kernel, remark);
    case Op::Write: return "write to " + name_memory(kernel, remark);
    case Op::Modify:
    case Op::Swap: return "atomic on " + name_memory(kernel, remark);
    case Op::Host:
      return instruction.as<isa::Service>() == isa::Service::Print ? "printf" : "call to the device";
    default:
      return fmt::format("{}-bit {}", isa::bit_width(instruction.type), isa::info(instruction.op).text);
  }
}

std::string explain(const frontend::Kernel& kernel, const engine::Program& program) {
  // Unrolling and inlining make copies, which are told once.
  std::set<std::tuple<std::string, uint32_t, uint32_t, jit::Remark::Kind, std::string>> lines;
  for (const jit::Remark& remark : jit_compiler().remarks(program)) {
    if (program.width == 1 && remark.kind != jit::Remark::BoundsCheck) continue;
    const isa::Location place = remark.instruction->location;
    lines.emplace(place.line != 0 ? program.module->files[place.file] : "", place.line, place.column,
                  remark.kind, fmt::format("{}: {}", name_operation(kernel, remark), remark.reason));
  }
  std::string text;
  std::array<unsigned, kKinds.size()> counts{};
  for (const auto& [file, line, column, kind, message] : lines) {
    text += fmt::format("{}: remark: [{}] {}\n",
                        line != 0 ? fmt::format("{}:{}:{}", file, line, column) : kernel.name, kKinds[kind],
                        message);
    ++counts[kind];
  }
  text += fmt::format("kernel '{}' runs {} at a time:", kernel.name,
                      program.width == 1 ? "one work-item" : fmt::format("{} work-items", program.width));
  for (size_t kind = 0; kind < kKinds.size(); ++kind)
    text += fmt::format(" {} {}{}", counts[kind], kKinds[kind], kind + 1 < kKinds.size() ? "," : "\n");
  return text;
}

}  // namespace

std::string list_code(const frontend::Kernel& kernel, const isa::PreparedKernel& prepared,
                      isa::Specialization specialization, Listing listing) {
  const DefaultFloatEnvironment for_folding;
  isa::LoweredKernel lowered = lower_for(Engine::Jit, prepared, specialization);
  const engine::Program program{std::make_shared<const isa::Module>(std::move(lowered.module)),
                                specialization.width};
  switch (listing) {
    case Listing::Isa: return isa::print(*program.module);
    case Listing::Llvm: return jit_compiler().llvm_text(program);
    case Listing::Assembly: return jit_compiler().assembly(program);
    case Listing::Explanation: break;
  }
  return explain(kernel, program);
}

}  // namespace lockstep::device
