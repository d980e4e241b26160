#include <algorithm>

#include "emulator/debug/code/instrument.hpp"
#include "emulator/debug/expression/types.hpp"
#include "emulator/debug/text.hpp"
#include "isa/passes/edit.hpp"
#include "isa/text.hpp"

namespace lockstep::debug {
namespace {

using frontend::DebugNote;
using isa::Instruction;
using isa::Op;
using isa::Type;
using isa::Value;

const SourceType& source_type(Type type) {
  if (type == Type::Ptr) return pointer_to(scalar_type(TypeKind::Opaque, 0));
  const TypeKind kind = type == Type::Bool ? TypeKind::Bool
                        : is_float(type)   ? TypeKind::Float
                                           : TypeKind::Signed;
  return scalar_type(kind, byte_size(type));
}

bool is_listed(const Instruction& instruction) {
  return instruction.op != Op::Observe && instruction.op != Op::Note;
}

/// The module's own functions without their notes, and the library's without their bodies.
std::string list(isa::Module module) {
  module.files.clear();
  module.variables.clear();
  for (isa::Global& global : module.globals) global.data.clear();
  for (isa::Function& function : module.functions) {
    if (!isa::contains(function, Op::Observe)) function.blocks.clear();
    for (isa::Block& block : function.blocks)
      std::erase_if(block, [&](Value value) { return !is_listed(function[value]); });
  }
  return isa::print(module);
}

class ListingAnnotator {
 public:
  ListingAnnotator(const std::string& listing, frontend::DebugInfo& info)
      : lines_(split_lines(listing)), info_(info) {}

  /// The functions must come in the listing's order.
  void annotate(isa::Function& function) {
    advance_to("function ");
    const SourceScope* scope = nullptr;
    isa::for_each_instruction(function, [&](Value, const Instruction& instruction) {
      if (instruction.op != Op::Observe) return;
      const DebugNote& note = info_.notes[instruction.as<isa::Probe>().site];
      if (note.kind == DebugNote::Kind::Function) scope = note.position->scope;
    });
    if (scope == nullptr) return;

    // Variables, phis and results must stay where they are, so their notes come after them all.
    std::vector<std::pair<Value, SourceVariable>> unnoted;
    const auto name = [&](Value value, std::string text, SourceVariable::Role role) {
      unnoted.emplace_back(value, SourceVariable{.name = std::move(text),
                                                 .type = &source_type(function[value].type),
                                                 .scope = scope,
                                                 .role = role,
                                                 .storage = SourceVariable::Storage::Word});
    };
    for (Value index = 0; index < function.parameters.size(); ++index)
      name(index, "%" + std::to_string(index), SourceVariable::Role::Parameter);
    // The rewriter moves the variables to the front, so lines are matched with instructions before it runs.
    std::unordered_map<Value, uint32_t> lines;
    isa::for_each_instruction(function, [&](Value value, const Instruction& instruction) {
      if (is_listed(instruction)) lines[value] = advance_to("  ");
    });
    isa::Rewriter b(function);
    b.run([&](Value value, Instruction& instruction) {
      if (!is_listed(instruction)) return value;
      const uint32_t line = lines.at(value);
      if (instruction.op != Op::Variable && instruction.op != Op::Phi && instruction.op != Op::Result) {
        for (auto& [named, variable] : std::exchange(unnoted, {})) note_value(b, named, std::move(variable));
        note(b, {DebugNote::Kind::Line,
                 &info_.positions.emplace_back(SourcePosition{scope, info_.file(kListingName), line})});
      }
      const std::string_view text = trim(lines_[line - 1]);
      if (instruction.type != Type::Void)
        name(value, std::string(text.substr(0, text.find(' '))), SourceVariable::Role::Local);
      return value;
    });
  }

 private:
  /// Gives the number of the next line that starts so.
  uint32_t advance_to(std::string_view start) {
    while (!lines_.at(line_++).starts_with(start)) continue;
    return line_;
  }

  void note(isa::Builder& b, DebugNote note, Value operand = isa::kNone) {
    frontend::emit_probe(b, info_.notes.size(), operand);
    info_.notes.push_back(note);
  }

  void note_value(isa::Builder& b, Value value, SourceVariable variable) {
    note(b, {.kind = DebugNote::Kind::Variable, .variable = static_cast<uint32_t>(info_.variables.size())},
         b.type_of(value) == Type::Ptr ? b.emit(Op::PtrToInt, Type::I64, {value}) : value);
    info_.variables.push_back(std::move(variable));
  }

  std::vector<std::string> lines_;
  frontend::DebugInfo& info_;
  uint32_t line_ = 0;
};

}  // namespace

std::string annotate_instructions(isa::Module& module, frontend::DebugInfo& info) {
  std::string listing = list(module);
  ListingAnnotator annotator(listing, info);
  for (isa::Function& function : module.functions) annotator.annotate(function);
  return listing;
}

}  // namespace lockstep::debug
