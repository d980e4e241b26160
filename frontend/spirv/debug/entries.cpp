#include "frontend/spirv/debug/entries.hpp"

namespace lockstep::frontend::spirv {

DebugEntries::DebugEntries(const Unit& unit) : unit_(unit) {
  std::unordered_map<Id, bool> is_non_semantic;
  const auto add = [&](const Instruction& instruction) {
    if (instruction.op == OpExtInstImport) {
      const std::string name = instruction.string(0);
      if (name == "OpenCL.DebugInfo.100" || name == "SPIRV.debug")
        is_non_semantic[instruction.result] = false;
      if (name.starts_with("NonSemantic.Shader.DebugInfo")) is_non_semantic[instruction.result] = true;
    } else if (instruction.op == OpExtInst && is_non_semantic.contains(instruction[0])) {
      entries_[instruction.result] = {instruction[1], instruction.from(2), is_non_semantic[instruction[0]]};
      ids_.push_back(instruction.result);
    }
  };
  for (const Instruction& instruction : unit.module.code) for_each_aside(unit.module, instruction, add);
}

const DebugEntry& DebugEntries::operator[](Id id) const {
  static constexpr DebugEntry kNone;
  const auto found = entries_.find(id);
  return found != entries_.end() ? found->second : kNone;
}

uint64_t DebugEntries::number(const DebugEntry& entry, size_t index) const {
  return entry.is_non_semantic ? constant(entry, index) : entry.id(index);
}

uint64_t DebugEntries::constant(const DebugEntry& entry, size_t index) const {
  return unit_.integer(entry.id(index)).value_or(0);
}

void for_each_aside(const Module& module, const Instruction& next,
                    const std::function<void(const Instruction&)>& visit) {
  const Words before = &next == module.code.data() ? module.header : (&next - 1)->words;
  for (Words gap(std::to_address(before.end()), next.words.data()); !gap.empty();) {
    const Instruction instruction(gap.first(gap[0] >> spv::WordCountShift));
    gap = gap.subspan(instruction.words.size());
    visit(instruction);
  }
}

}  // namespace lockstep::frontend::spirv
