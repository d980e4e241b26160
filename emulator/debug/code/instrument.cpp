#include "emulator/debug/code/instrument.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "isa/passes/edit.hpp"

namespace lockstep::debug {
namespace {

using frontend::DebugNote;
using isa::BlockId;
using isa::Instruction;
using isa::Op;
using isa::Value;
using Kind = Site::Kind;

/// Two sites with the same key are on one line of one call of a function.
auto line_key(const SourcePosition& position) {
  return std::tuple(position.file, position.line, &position.scope->function(), position.inlined_at);
}

class Instrumenter {
 public:
  Instrumenter(isa::Module& module, const frontend::DebugInfo& info, const Sources& sources,
               std::deque<Site>& sites)
      : module_(module), info_(info), sources_(sources), sites_(sites), functions_(module.functions.size()) {}

  std::vector<const Site*> run(const std::vector<frontend::Kernel>& kernels) {
    for (size_t index = 0; index < functions_.size(); ++index) survey(index);
    for (const frontend::Kernel& kernel : kernels) functions_[kernel.function].is_kernel = true;
    for (size_t index = 0; index < functions_.size(); ++index) {
      rewrite(module_.functions[index], functions_[index]);
      link_sites(module_.functions[index]);
      mirror_pointers(module_.functions[index]);
    }
    std::vector<const Site*> starts;
    starts.reserve(kernels.size());
    for (const frontend::Kernel& kernel : kernels) starts.push_back(first_line(kernel.function));
    return starts;
  }

 private:
  struct FunctionFacts {
    bool is_built_in = true;
    bool is_kernel = false;
    bool has_lines = false;
    const Site* first_line = nullptr;
    std::vector<uint32_t> callees;
  };

  const DebugNote* note_of(const Instruction& instruction) const {
    return instruction.op == Op::Observe ? &info_.notes[instruction.as<isa::Probe>().site] : nullptr;
  }

  void survey(size_t index) {
    FunctionFacts& facts = functions_[index];
    isa::for_each_instruction(module_.functions[index], [&](Value, const Instruction& instruction) {
      if (instruction.op == Op::Call) facts.callees.push_back(instruction.immediate);
      const DebugNote* note = note_of(instruction);
      facts.is_built_in &= note == nullptr;
      if (note != nullptr && note->kind != DebugNote::Kind::Function)
        facts.has_lines = facts.has_lines || !users_frames(note->position).empty();
    });
  }

  /// Of the function itself, or else of the first that it reaches which has any.
  const Site* first_line(uint32_t function) {
    std::set<uint32_t> seen;
    for (std::vector<uint32_t> pending = {function}; !pending.empty();) {
      const uint32_t index = pending.back();
      pending.pop_back();
      const FunctionFacts& facts = functions_[index];
      if (facts.first_line != nullptr) return facts.first_line;
      if (seen.insert(index).second)
        pending.insert(pending.end(), facts.callees.rbegin(), facts.callees.rend());
    }
    return nullptr;
  }

  Site& add(isa::Builder& b, Site site, Value operand = isa::kNone) {
    frontend::emit_probe(b, sites_.size(), operand);
    return sites_.emplace_back(site);
  }

  void rewrite(isa::Function& function, FunctionFacts& facts) {
    isa::Rewriter b(function);
    const std::vector<Value> hoisted = take_declarations(function);
    bool needs_prologue = facts.has_lines;
    Site* enter = nullptr;
    BlockId line_block = isa::kNone;
    line_ = nullptr;
    starts_.clear();
    // Sites that come after an instruction wait for the next, since results must follow their call.
    std::function<void()> pending;
    b.run([&](Value value, Instruction& instruction) {
      if (instruction.op == Op::Variable || instruction.op == Op::Phi || instruction.op == Op::Result)
        return value;
      if (std::exchange(needs_prologue, false)) {
        enter = &add(b, {Kind::Enter});
        for (const Value note : hoisted) declare_at_entry(b, function[note]);
      }
      if (pending) std::exchange(pending, {})();
      if (const DebugNote* note = note_of(instruction)) {
        if (note->kind == DebugNote::Kind::Variable) {
          if (is_wanted(*note))
            add(b, {.kind = Kind::Declare, .variable = note->variable}, instruction.operands.back());
        } else if (note->kind != DebugNote::Kind::Function) {
          if (add_line(b, *note, line_block != b.visiting)) line_block = b.visiting;
          if (facts.first_line == nullptr) facts.first_line = line_;
        }
        return isa::kNone;
      }
      add_before(b, instruction, facts);
      pending = site_after(b, instruction, facts);
      return value;
    });
    for (const auto& [key, start] : starts_) start.site->starts_line = true;
    if (enter == nullptr || facts.first_line == nullptr) return;
    enter->position = facts.first_line->position;
    enter->frames = facts.first_line->frames;
  }

  bool is_wanted(const DebugNote& note) const {
    const SourceScope* scope = info_.variables[note.variable].scope;
    return scope == nullptr || is_users(*scope);
  }

  /// The ISA variable whose address a note gives, or kNone.
  static Value variable_of(const isa::Function& function, const Instruction& note) {
    const Instruction& address = function[note.operands.back()];
    const bool is_variable = address.op == Op::PtrToInt && function[address.operands[0]].op == Op::Variable;
    return is_variable ? address.operands[0] : isa::kNone;
  }

  /// One note for each variable of the function. Those that give an address which holds for the whole call
  /// are taken out of their blocks, so that a loop does not repeat them.
  std::vector<Value> take_declarations(isa::Function& function) const {
    std::map<uint32_t, Value> first_notes;
    for (isa::Block& block : function.blocks) {
      std::erase_if(block, [&](Value value) {
        const DebugNote* note = note_of(function[value]);
        if (note == nullptr || note->kind != DebugNote::Kind::Variable || !is_wanted(*note)) return false;
        const SourceVariable& variable = info_.variables[note->variable];
        if (variable.scope == nullptr || variable.storage == SourceVariable::Storage::Word) return false;
        return first_notes.emplace(note->variable, value).second && is_lasting(function, function[value]);
      });
    }
    std::vector<Value> notes;
    notes.reserve(first_notes.size());
    for (const auto& [variable, note] : first_notes) notes.push_back(note);
    return notes;
  }

  bool is_lasting(const isa::Function& function, const Instruction& note) const {
    return info_.variables[note_of(note)->variable].storage == SourceVariable::Storage::Memory &&
           variable_of(function, note) != isa::kNone;
  }

  /// A variable with no lasting address starts with none. The others start as zero, as they do in registers.
  void declare_at_entry(isa::Builder& b, const Instruction& note) {
    Site site{.kind = Kind::Declare, .variable = note_of(note)->variable};
    Value address = b.i64(0);
    if (is_lasting(b.function, note)) {
      const Value variable = variable_of(b.function, note);
      site.bytes = b.function[variable].as<isa::Extent>().size;
      address = b.emit(Op::PtrToInt, isa::Type::I64, {variable});
    }
    add(b, site, address);
  }

  /// Clang lays the jump at the end of a block of statements to its closing brace.
  bool is_closing_brace(const SourcePosition& position) const {
    const std::string text = sources_.line(*position.file, position.line);
    return position.column - 1 < text.size() && text[position.column - 1] == '}';
  }

  bool add_line(isa::Builder& b, const DebugNote& note, bool is_first_in_block) {
    const std::vector<const SourcePosition*> frames = users_frames(note.position);
    const bool is_jump = note.kind == DebugNote::Kind::Jump;
    if (frames.empty() || (is_jump && is_closing_brace(*note.position))) return false;
    const SourcePosition& position = *frames[0];
    if (!is_first_in_block && line_key(*line_->position) == line_key(position) &&
        line_->position->scope == position.scope)
      return false;
    Site& site = add(b, {Kind::Line, &position, static_cast<uint32_t>(frames.size())});
    line_ = &site;
    const auto [start, is_new] = starts_.try_emplace(line_key(position), Start{&site, is_jump});
    if (start->second.is_jump && !is_jump) start->second = {&site, false};
    return true;
  }

  void add_before(isa::Rewriter& b, const Instruction& instruction, const FunctionFacts& facts) {
    switch (instruction.op) {
      case Op::Barrier: add(b, {Kind::Barrier}); break;
      case Op::Branch:
        if (facts.has_lines) add(b, {Kind::Branch}, instruction.operands[0]);
        break;
      case Op::Jump:
        if (!facts.is_built_in && instruction.blocks[0] <= b.visiting) add(b, {Kind::Loop});
        break;
      case Op::Return:
        if (facts.has_lines) add(b, {Kind::Leave});
        if (facts.is_kernel) add(b, {Kind::End});
        break;
      default: break;
    }
  }

  std::function<void()> site_after(isa::Builder& b, const Instruction& instruction,
                                   const FunctionFacts& facts) {
    if (instruction.op == Op::Barrier) return [&] { add(b, {Kind::PastBarrier}); };
    if (instruction.op == Op::Call && facts.has_lines && !functions_[instruction.immediate].is_built_in)
      return [&] { add(b, {Kind::Returned}); };
    if (!has_trait(instruction.op, isa::Memory)) return {};
    // Taking an address keeps a variable in memory, which libraries must be spared.
    const isa::Space space = instruction.as<isa::Access>().space;
    const bool is_atomic = instruction.op != Op::Load && instruction.op != Op::Store;
    if (space == isa::Space::Private || !(facts.has_lines || is_atomic || space != isa::Space::Generic))
      return {};
    const Site site{.kind = instruction.op == Op::Load ? Kind::Read : Kind::Write,
                    .bytes = isa::byte_size(accessed_type(b.function, instruction))};
    return [this, &b, site, pointer = instruction.operands[0]] {
      add(b, site, b.emit(Op::PtrToInt, isa::Type::I64, {pointer}));
    };
  }

  void link_sites(const isa::Function& function) {
    std::vector<const Site*> first(function.blocks.size());
    // The second time round, the headers of loops are known to their latches.
    for (int round = 0; round < 2; ++round) {
      for (BlockId block = function.blocks.size(); block-- > 0;) {
        const std::vector<BlockId>& targets = function.terminator(block).blocks;
        std::array<const Site*, 2> next{};
        if (!targets.empty()) next = {first[targets.back()], first[targets.front()]};
        for (auto value = function.blocks[block].rbegin(); value != function.blocks[block].rend(); ++value) {
          if (function[*value].op != Op::Observe) continue;
          Site& site = sites_[function[*value].as<isa::Probe>().site];
          site.next = next;
          if (site.kind == Kind::Line) next = {&site, &site};
        }
        first[block] = next[1];
      }
    }
  }

  struct Start {
    Site* site;
    bool is_jump;
  };

  isa::Module& module_;
  const frontend::DebugInfo& info_;
  const Sources& sources_;
  std::deque<Site>& sites_;
  std::vector<FunctionFacts> functions_;

  // Of the function that is being rewritten.
  const Site* line_ = nullptr;
  std::map<decltype(line_key({})), Start> starts_;
};

}  // namespace

std::vector<const Site*> instrument(frontend::Program& program, const frontend::DebugInfo& info,
                                    const Sources& sources, std::deque<Site>& sites) {
  return Instrumenter(program.module, info, sources, sites).run(program.kernels);
}

}  // namespace lockstep::debug
