#include "frontend/spirv/module.hpp"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>

#include "frontend/spirv/limits.hpp"
#include "frontend/spirv/newer.hpp"

namespace lockstep::frontend::spirv {
namespace {

/// Newer than our headers. Only non-semantic instructions may take this form.
constexpr auto kOpExtInstWithForwardRefs = static_cast<spv::Op>(4433);

void check_header(Words words) {
  if (words.size() < kHeaderWords) invalid("the module is truncated: it ends within its header");
  if (words[0] != spv::MagicNumber) invalid("the module does not start with the magic number");
  const uint32_t version = words[1];
  if (version < 0x1'00'00 || version > 0x1'06'00 || (version & 0xFF) != 0) {
    unsupported("SPIR-V version {}.{}", version >> 16, version >> 8 & 0xFF);
  }
  kInputSize.check(words.size_bytes());
  kIdBound.check(words[3]);
}

bool is_terminator(spv::Op op) {
  return (op >= OpBranch && op <= OpUnreachable) || op == OpTerminateInvocation;
}

}  // namespace

/// Splits the words into code and debug information, and gives each instruction its source location.
class Module::Reader {
 public:
  explicit Reader(Module& module) : module_(module) {}

  void read(Words words) {
    while (!words.empty()) {
      const size_t count = words[0] >> spv::WordCountShift;
      if (count == 0) invalid("an instruction has a length of zero");
      if (count > words.size()) invalid("the module is truncated: it ends within an instruction");
      Instruction instruction(words.first(count));
      words = words.subspan(count);
      if (instruction.result != 0 && instruction.result >= module_.header[3])
        invalid("id %{} is not below the module's bound", instruction.result);
      if (set_aside(instruction)) continue;
      instruction.location = location_;
      module_.code.push_back(instruction);
      if (instruction.op == OpFunctionEnd) location_ = {};
    }
  }

 private:
  enum class DebugSet { OpenCl, NonSemantic, Other };

  bool set_aside(const Instruction& instruction) {
    if (instruction.op == kOpExtInstWithForwardRefs) return true;
    switch (instruction.op) {
      case OpNop: return true;
      case OpLine: locate(instruction[0], instruction[1], instruction[2]); return true;
      case OpNoLine: location_ = {}; return true;
      case OpName: module_.names_.emplace(instruction[0], instruction); break;
      case OpString: module_.strings_.emplace(instruction.result, instruction); break;
      case OpSource:
      case OpSourceContinued:
      case OpSourceExtension:
      case OpMemberName:
      case OpModuleProcessed: break;
      case OpConstant: small_constants_[instruction.result] = instruction[0]; return false;
      case OpExtInstImport: return read_import(instruction.result, instruction.string(0));
      case OpExtInst: return read_extended(instruction);
      default: return false;
    }
    module_.debug.push_back(instruction);
    return true;
  }

  bool read_import(Id id, const std::string& name) {
    if (name == "OpenCL.DebugInfo.100" || name == "SPIRV.debug" || name == "DebugInfo") {
      debug_sets_[id] = DebugSet::OpenCl;
    } else if (name.starts_with("NonSemantic.")) {
      debug_sets_[id] =
          name.starts_with("NonSemantic.Shader.DebugInfo") ? DebugSet::NonSemantic : DebugSet::Other;
    }
    return debug_sets_.contains(id);
  }

  bool read_extended(const Instruction& instruction) {
    const auto set = debug_sets_.find(instruction[0]);
    if (set == debug_sets_.end()) return false;
    if (set->second == DebugSet::OpenCl) module_.debug_info.push_back(instruction);
    if (set->second != DebugSet::NonSemantic) return true;
    if (instruction[1] == NonSemanticShaderDebugInfo100DebugSource) {
      source_files_[instruction.result] = instruction[2];
    } else if (instruction[1] == NonSemanticShaderDebugInfo100DebugLine) {
      // DPC++ names the file's string in place of its DebugSource.
      const auto source = source_files_.find(instruction[2]);
      locate(source != source_files_.end() ? source->second : instruction[2],
             small_constants_[instruction[3]], small_constants_[instruction[5]]);
    }
    return true;
  }

  void locate(Id file, uint32_t line, uint32_t column) {
    const auto [entry, is_new] = file_indices_.try_emplace(file, module_.files.size());
    if (is_new) module_.files.push_back(module_.string(file));
    kFileCount.check(module_.files.size());
    location_ = {};
    if (line != 0) location_ = {line, static_cast<uint16_t>(std::min(column, 0xFFFFU)), entry->second};
  }

  Module& module_;
  isa::Location location_;
  std::unordered_map<Id, DebugSet> debug_sets_;
  std::unordered_map<Id, uint16_t> file_indices_;
  // Non-semantic debug instructions name their files and numbers through other instructions.
  std::unordered_map<Id, Id> source_files_;
  std::unordered_map<Id, uint32_t> small_constants_;
};

Module::Module(Words words) {
  check_header(words);
  header = words.first(kHeaderWords);
  Reader(*this).read(words.subspan(kHeaderWords));
  index_definitions();
  find_functions();
  index_decorations();
  is_shader = declares_shader_model(words);
}

void Module::index_definitions() {
  definitions_.resize(header[3]);
  for (const Instruction& instruction : code) {
    const Id id = instruction.result;
    if (id == 0) continue;
    if (std::exchange(definitions_[id], &instruction) != nullptr) invalid("id %{} is defined twice", id);
  }
}

void Module::index_decorations() {
  const auto add = [&](Id target, const Instruction* decoration) {
    decorations_[target].push_back(decoration);
    kDecorationCount.check(decorations_[target].size());
  };
  for (const Instruction& instruction : declarations) {
    if (instruction.op == OpDecorate) add(instruction[0], &instruction);
    if (instruction.op == OpMemberDecorate)
      member_decorations_[{instruction[0], instruction[1], spv::Decoration{instruction[2]}}] = &instruction;
    if (instruction.op != OpGroupDecorate) continue;
    const std::vector<const Instruction*> group = decorations_[instruction[0]];
    for (const Id target : instruction.from(1)) {
      for (const Instruction* decoration : group) add(target, decoration);
    }
  }
}

void Module::find_functions() {
  auto next = std::ranges::find(code, OpFunction, &Instruction::op);
  declarations = {code.begin(), next};
  const auto peek = [&] {
    if (next == code.end()) invalid("the module is truncated: it ends within a function");
    return next->op;
  };
  while (next != code.end()) {
    if (next->op != OpFunction) invalid("an {} stands between functions", next->name());
    Function& function = functions.emplace_back();
    function.head = &*next++;
    const auto parameters = next;
    while (peek() == OpFunctionParameter) ++next;
    function.parameters = {parameters, next};
    while (peek() != OpFunctionEnd) {
      const auto label = next++;
      if (label->op != OpLabel) invalid("an {} stands outside any block", label->name());
      for (; !is_terminator(peek()); ++next) {
        if (next->op == OpLabel || next->op == OpFunctionEnd)
          invalid("block %{} has no terminator", label->result);
      }
      function.block_index[label->result] = function.blocks.size();
      function.blocks.push_back({.instructions = {label, ++next}});
    }
    ++next;
    find_successors(function);
  }
}

void Module::find_successors(Function& function) const {
  for (Block& block : function.blocks) {
    const Instruction& last = block.terminator();
    const auto add = [&](size_t operand) { block.successors.push_back(function.block(last[operand])); };
    if (last.op == OpBranch) add(0);
    if (last.op == OpBranchConditional || last.op == OpSwitch) add(1);
    if (last.op == OpBranchConditional) add(2);
    if (last.op != OpSwitch) continue;
    const size_t literal_words = has_wide_cases(last) ? 2 : 1;
    for (size_t index = 2; index < last.size(); index += literal_words + 1) add(index + literal_words);
  }
}

bool Module::has_wide_cases(const Instruction& instruction) const {
  const Instruction& type = definition(definition(instruction[0]).type);
  if (type.op != OpTypeInt) invalid("the selector of an OpSwitch is not an integer");
  return type[0] > 32;
}

const Instruction& Module::definition(Id id) const {
  if (find(id) == nullptr) invalid("id %{} is not defined", id);
  return *find(id);
}

std::string Module::name(Id id) const { return names_.contains(id) ? names_.at(id).string(1) : ""; }

std::string Module::string(Id id) const { return strings_.contains(id) ? strings_.at(id).string(0) : ""; }

std::optional<uint32_t> Module::decoration_value(Id id, spv::Decoration kind) const {
  const Instruction* found = find_decoration(id, kind);
  return found != nullptr ? std::optional((*found)[2]) : std::nullopt;
}

const Instruction* Module::find_member_decoration(Id type, uint32_t member, spv::Decoration kind) const {
  const auto found = member_decorations_.find({type, member, kind});
  return found != member_decorations_.end() ? found->second : nullptr;
}

std::optional<uint32_t> Module::member_decoration_value(Id type, uint32_t member,
                                                        spv::Decoration kind) const {
  const Instruction* found = find_member_decoration(type, member, kind);
  return found != nullptr ? std::optional((*found)[3]) : std::nullopt;
}

bool Module::has_attribute(Id parameter, spv::FunctionParameterAttribute attribute) const {
  return find_decoration(parameter, spv::Decoration::FuncParamAttr, static_cast<uint32_t>(attribute)) !=
         nullptr;
}

std::optional<Linkage> Module::linkage(Id id) const {
  const Instruction* found = find_decoration(id, spv::Decoration::LinkageAttributes);
  if (found == nullptr) return std::nullopt;
  return Linkage{found->string(2), static_cast<spv::LinkageType>(found->operands.back())};
}

std::optional<std::string> Module::host_name(Id id) const {
  if (const auto linked = linkage(id); linked && linked->type == spv::LinkageType::Import)
    return std::nullopt;
  for (const spv::Decoration kind : newer::kHostAccess) {
    if (const Instruction* found = find_decoration(id, kind)) return found->string(3);
  }
  return std::nullopt;
}

const Instruction* Module::find_decoration(Id id, spv::Decoration kind, std::optional<uint32_t> value) const {
  const auto all = decorations_.find(id);
  if (all == decorations_.end()) return nullptr;
  for (const Instruction* each : all->second) {
    if ((*each)[1] == static_cast<uint32_t>(kind) && (!value || (*each)[2] == value)) return each;
  }
  return nullptr;
}

bool declares_shader_model(Words words) {
  for (size_t at = kHeaderWords; at + 2 < words.size();
       at += std::max(words[at] >> spv::WordCountShift, 1U)) {
    if (spv::Op{words[at] & spv::OpCodeMask} == OpMemoryModel)
      return spv::MemoryModel{words[at + 2]} != spv::MemoryModel::OpenCL;
  }
  return false;
}

std::vector<uint32_t> without_debug_info(Words words) {
  const Module module(words);
  std::vector<uint32_t> kept;
  const uint32_t* next = words.data();
  for (const Instruction& instruction : module.debug_info) {
    kept.insert(kept.end(), next, instruction.words.data());
    next = std::to_address(instruction.words.end());
  }
  kept.insert(kept.end(), next, std::to_address(words.end()));
  return kept;
}

uint32_t Function::block(Id label) const {
  const auto found = block_index.find(label);
  if (found == block_index.end()) invalid("%{} is not a block of function %{}", label, id());
  return found->second;
}

std::vector<uint32_t> reverse_postorder(const std::vector<Block>& blocks) {
  if (blocks.empty()) return {};
  std::vector<uint32_t> order;
  std::vector<bool> is_visited(blocks.size());
  is_visited[0] = true;
  // The last successor is searched first, so that the first comes first in the result.
  std::vector<std::pair<uint32_t, size_t>> path = {{0, blocks[0].successors.size()}};
  while (!path.empty()) {
    auto& [block, remaining] = path.back();
    if (remaining == 0) {
      order.push_back(block);
      path.pop_back();
    } else if (const uint32_t next = blocks[block].successors[--remaining]; !is_visited[next]) {
      is_visited[next] = true;
      path.emplace_back(next, blocks[next].successors.size());
    }
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace lockstep::frontend::spirv
