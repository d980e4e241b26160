#include "frontend/spirv/debug/annotator.hpp"

#include <algorithm>

#include "frontend/spirv/block_order.hpp"

namespace lockstep::frontend::spirv {
namespace {

using Role = SourceVariable::Role;
using Storage = SourceVariable::Storage;

constexpr unsigned kDeepest = 500;

/// Whether a line that has only this instruction is worth stopping at.
bool does_work(const Unit& unit, const Instruction& instruction) {
  switch (instruction.op) {
    case OpVariable:
    case OpUndef:
    case OpPhi:
    case OpLoopMerge:
    case OpSelectionMerge:
    case OpLoopControlINTEL:
    case OpLifetimeStart:
    case OpLifetimeStop: return false;
    case OpFunctionCall: return !is_loop_marker(unit, instruction);
    default: return true;
  }
}

/// How many pointers a DebugExpression follows; nothing if it does anything else. Clang's also name an
/// address space, which changes no address here.
std::optional<unsigned> count_indirections(const DebugEntries& entries, const DebugEntry& expression) {
  unsigned count = 0;
  for (const Id operation : expression.operands) {
    switch (entries.number(entries[operation], 0)) {
      case OpenCLDebugInfo100Deref: ++count; break;
      case OpenCLDebugInfo100Constu:
      case OpenCLDebugInfo100Swap:
      case OpenCLDebugInfo100Xderef: break;
      default: return std::nullopt;
    }
  }
  return count;
}

/// Whether a value of this type is the first of so many pointers. No compiler asks for more than two.
bool leads_through(const Type& type, unsigned pointers) {
  if (pointers == 0) return true;
  return type.kind == Type::Pointer &&
         (pointers == 1 || (pointers == 2 && type.pointee().kind == Type::Pointer));
}

/// glslang puts lines of its own before the text.
std::string without_preamble(const std::string& text) {
  constexpr std::string_view kFirstLine = "#line 1\n";
  const size_t start = text.starts_with("// OpModuleProcessed") ? text.find(kFirstLine) : std::string::npos;
  return start == std::string::npos ? text : text.substr(start + kFirstLine.size());
}

}  // namespace

Annotator::Annotator(const Unit& unit, DebugInfo& output)
    : unit_(unit), module_(unit.module), output_(output), entries_(unit), types_(unit, entries_, output) {
  for (const Id id : entries_.ids()) {
    const DebugEntry& entry = entries_[id];
    has_scopes_ |= entry.kind == OpenCLDebugInfo100DebugScope;
    has_variables_ |= entry.kind == OpenCLDebugInfo100DebugLocalVariable;
    if (entry.kind == OpenCLDebugInfo100DebugGlobalVariable) descriptions_[entry.id(7)] = id;
    if (entry.kind == OpenCLDebugInfo100DebugFunction && !entry.is_non_semantic)
      descriptions_[entry.id(9)] = id;
    if (entry.kind == NonSemanticShaderDebugInfo100DebugFunctionDefinition)
      descriptions_[entry.id(1)] = entry.id(0);
  }
  if (module_.is_shader) keep_texts();
}

void Annotator::keep_texts() {
  std::string* last = nullptr;
  const auto begin = [&](Id file, const std::string& text) {
    last = &output_.texts[module_.string(file)];
    if (!text.empty()) *last = without_preamble(text);
  };
  for (const Instruction& instruction : module_.debug) {
    if (instruction.op == OpSource && instruction.size() > 3) begin(instruction[2], instruction.string(3));
    if (instruction.op == OpSourceContinued && last != nullptr) *last += instruction.string(0);
  }
  for (const Id id : entries_.ids()) {
    const DebugEntry& entry = entries_[id];
    if (entry.kind == OpenCLDebugInfo100DebugSource) begin(entry.id(0), entries_.text(entry, 1));
    if (entry.kind == NonSemanticShaderDebugInfo100DebugSourceContinued && last != nullptr)
      *last += entries_.text(entry, 0);
  }
}

const SourceScope* Annotator::scope(Id id, unsigned depth) {
  if (const auto found = scopes_.find(id); found != scopes_.end()) return found->second;
  if (depth == kDeepest) return nullptr;
  const DebugEntry& entry = entries_[id];
  SourceScope made;
  switch (entry.kind) {
    case OpenCLDebugInfo100DebugTypeTemplate: return scope(entry.id(0), depth + 1);
    case OpenCLDebugInfo100DebugLexicalBlockDiscriminator: return scope(entry.id(2), depth + 1);
    case OpenCLDebugInfo100DebugLexicalBlock:
      made = {.parent = scope(entry.id(3), depth + 1), .file = entries_.file(entry, 0)};
      if (made.parent == nullptr) return nullptr;  // It is a namespace.
      break;
    case OpenCLDebugInfo100DebugFunction:
      made = {.name = types_.qualified_name(entries_.text(entry, 0), entry.id(5)),
              .file = entries_.file(entry, 2),
              .line = static_cast<uint32_t>(entries_.number(entry, 3)),
              .is_artificial = (entries_.number(entry, 7) & OpenCLDebugInfo100FlagArtificial) != 0};
      break;
    default: return nullptr;
  }
  return scopes_[id] = &output_.scopes.emplace_back(std::move(made));
}

const SourcePosition* Annotator::call_site(Id inlined_at, unsigned depth) {
  if (const auto found = call_sites_.find(inlined_at); found != call_sites_.end()) return found->second;
  const DebugEntry& entry = entries_[inlined_at];
  if (entry.kind != OpenCLDebugInfo100DebugInlinedAt || depth == kDeepest) return nullptr;
  // Version 200 of the non-semantic set has a column after the line.
  const bool has_column = module_.find(entry.id(1)) != nullptr;
  const SourceScope* caller = scope(entry.id(has_column ? 2 : 1));
  if (caller == nullptr) return nullptr;
  const SourcePosition made{.scope = caller,
                            .file = output_.file(caller->file),
                            .line = static_cast<uint32_t>(entries_.number(entry, 0)),
                            .inlined_at = call_site(entry.id(has_column ? 3 : 2), depth + 1)};
  return call_sites_[inlined_at] = &output_.positions.emplace_back(made);
}

const SourcePosition* Annotator::position(Context context, isa::Location location) {
  const SourceScope* inner = has_scopes_ ? scope(context.scope) : function_scope_;
  if (inner == nullptr || location.line == 0) return nullptr;
  return &output_.positions.emplace_back(SourcePosition{inner, output_.file(module_.files[location.file]),
                                                        location.line, location.column,
                                                        call_site(context.inlined_at)});
}

/// Scopes last from one block to the next, so this goes by the module's order, which translation does not.
void Annotator::plan_notes(const Function& function) {
  Context context;
  for (const Block& block : function.blocks) {
    // A block that states no line would seem to belong to whichever one happens to stand before it.
    bool has_line = &block == function.blocks.data();
    std::tuple<Context, uint32_t, uint32_t> last_line;
    for (const Instruction& instruction : block.instructions) {
      for_each_aside(module_, instruction, [&](const Instruction& aside) {
        const DebugEntry& entry = entries_[aside.result];
        has_line |= aside.op == OpLine || entry.kind == NonSemanticShaderDebugInfo100DebugLine;
        if (entry.kind == OpenCLDebugInfo100DebugScope || entry.kind == OpenCLDebugInfo100DebugNoScope)
          context = {entry.id(0), entry.id(1)};
        if (entry.kind == OpenCLDebugInfo100DebugDeclare || entry.kind == OpenCLDebugInfo100DebugValue)
          notes_[&instruction].bindings.push_back({&entry, context});
      });
      if (!has_line || instruction.op == OpLabel || !does_work(unit_, instruction)) continue;
      const isa::Location at = instruction.location;
      if (instruction.op == OpLoad || instruction.op == OpStore || instruction.op == OpAccessChain) {
        Lines& lines = uses_.try_emplace(instruction[0], Lines{at.line}).first->second;
        lines.last = std::max(lines.last, at.line);
      }
      const std::tuple<Context, uint32_t, uint32_t> line(context, at.file, at.line);
      if (line == last_line) continue;
      if (const SourcePosition* here = position(context, at)) {
        notes_[&instruction].line = here;
        last_line = line;
      }
    }
  }
}

void Annotator::begin_function(Emitter& e, const Function& function) {
  function_ = &function;
  notes_.clear();
  uses_.clear();
  variables_.clear();
  copies_.clear();
  result_.reset();

  const auto description = descriptions_.find(function.id());
  function_scope_ = description != descriptions_.end() ? scope(description->second) : nullptr;
  if (function_scope_ == nullptr) {
    const isa::Location at = function.blocks[0].terminator().location;
    const std::string& name = e.function.name;
    // glslang's names go on with the types of the parameters.
    function_scope_ = &output_.scopes.emplace_back(SourceScope{
        .name = name.substr(0, name.find('(')), .file = at.line != 0 ? module_.files[at.file] : ""});
  }
  plan_notes(function);
  const SourcePosition opening{function_scope_, output_.file(function_scope_->file), function_scope_->line};
  note(e, {DebugNote::Kind::Function, &output_.positions.emplace_back(opening)});
  module_.is_shader ? declare_shader_globals(e) : declare_described_globals(e);
  if (has_variables_ || !module_.is_shader) return;
  for (const Instruction& parameter : function.parameters) declare_named(e, parameter, Role::Parameter);
}

/// Local memory counts against a kernel that names it, so a variable there is noted only in its own function.
void Annotator::declare_described_globals(Emitter& e) {
  for (const Instruction& declaration : module_.declarations) {
    const auto description = descriptions_.find(declaration.result);
    if (declaration.op != OpVariable || description == descriptions_.end() ||
        unit_.global(declaration.result) == nullptr)
      continue;
    const DebugEntry& entry = entries_[description->second];
    const SourceScope* owner = scope(entry.id(5));
    const bool is_defined = declaration.size() > 1;
    if (owner != nullptr ? &owner->function() != function_scope_
                         : !is_defined || !unit_.is_kernel(function_->id()))
      continue;
    note_address(e, global(declaration.result, {entries_.text(entry, 0), &types_[entry.id(1)], owner}),
                 e.pointer(declaration.result).address);
  }
}

void Annotator::declare_shader_globals(Emitter& e) {
  if (!unit_.is_kernel(function_->id())) return;
  for (const Id id : unit_.variables.used_by(function_->id())) {
    if (!module_.has_decoration(id, spv::Decoration::BuiltIn))
      note_address(e, global(id, {module_.name(id), &type_behind(id)}), e.pointer(id).address);
  }
  for (const Instruction& declaration : module_.declarations) {
    const Id id = declaration.result;
    if (declaration.op >= OpSpecConstantTrue && declaration.op <= OpSpecConstantOp &&
        !module_.name(id).empty())
      note_copy(e, global(id, {module_.name(id), &type_of(id)}), id);
  }
}

uint32_t Annotator::global(Id id, SourceVariable variable) {
  if (!globals_.contains(id)) globals_[id] = add_variable(std::move(variable));
  return globals_[id];
}

void Annotator::declare_named(Emitter& e, const Instruction& declaration, Role role) {
  const Id id = declaration.result;
  std::string name = module_.name(id);
  // Clang keeps a parameter `x` in a variable `x.addr`.
  if (constexpr std::string_view kCopy = ".addr"; name.ends_with(kCopy)) {
    name.resize(name.size() - kCopy.size());
    role = Role::Parameter;
  }
  // The others are the temporaries of clang and of glslang.
  const bool is_temporary = name.empty() || name.find('.') != std::string::npos ||
                            (role == Role::Local && name == (module_.is_shader ? "param" : "retval"));
  if (is_temporary) return;
  const bool is_address = unit_.types.of_value(id).kind == Type::Pointer;
  const auto [first, last] = role == Role::Local ? uses_[id] : Lines{};
  const uint32_t variable = add_variable({.name = name,
                                          .type = is_address ? &type_behind(id) : &type_of(id),
                                          .scope = function_scope_,
                                          .line = first,
                                          .last_line = last,
                                          .role = role});
  is_address ? note_address(e, variable, e.pointer(id).address) : note_copy(e, variable, id);
}

void Annotator::before(Emitter& e, const Instruction& instruction) {
  if (const Instruction& previous = *(&instruction - 1); previous.op == OpVariable && !has_variables_)
    declare_named(e, previous, Role::Local);
  if (const auto found = notes_.find(&instruction); found != notes_.end()) {
    for (const Binding& binding : found->second.bindings) bind(e, binding);
    if (const SourcePosition* line = found->second.line)
      note(e, {instruction.op == OpBranch ? DebugNote::Kind::Jump : DebugNote::Kind::Line, line});
  }
  if (instruction.op == OpReturnValue) keep_result(e, instruction[0]);
}

void Annotator::bind(Emitter& e, const Binding& binding) {
  const DebugEntry& entry = *binding.entry;
  const DebugEntry& described = entries_[entry.id(0)];
  const SourceScope* owner = scope(described.id(5));
  if (described.kind != OpenCLDebugInfo100DebugLocalVariable || owner == nullptr) return;
  const Id target = entry.id(1);
  const std::optional<unsigned> indirections = count_indirections(entries_, entries_[entry.id(2)]);
  // How many pointers lie between the operand and the variable. A declaration's operand is an address.
  const unsigned distance = indirections.value_or(0) + (entry.kind == OpenCLDebugInfo100DebugDeclare ? 1 : 0);
  const bool is_known =
      indirections && entry.id(3) == 0 && (e.is_defined(target) || unit_.is_constant(target)) &&
      module_.definition(target).op != OpUndef && leads_through(unit_.types.of_value(target), distance);

  const auto [slot, is_new] = variables_.try_emplace({entry.id(0), binding.context.inlined_at});
  if (is_new) {
    // glslang gives neither the sizes of types nor the offsets of members.
    const bool derives = is_known && module_.is_shader;
    slot->second = add_variable({.name = entries_.text(described, 0),
                                 .type = !derives        ? &types_[described.id(1)]
                                         : distance != 0 ? &type_behind(target)
                                                         : &type_of(target),
                                 .scope = owner,
                                 .inlined_at = call_site(binding.context.inlined_at),
                                 .line = static_cast<uint32_t>(entries_.number(described, 3)),
                                 .role = described.id(7) != 0 ? Role::Parameter : Role::Local});
  }
  if (!is_known) return note(e, {.kind = DebugNote::Kind::Variable, .variable = slot->second}, e.i64(0));
  if (distance == 0) return note_copy(e, slot->second, target);
  const Pointer pointer = e.pointer(target);
  note_address(e, slot->second, distance == 1 ? pointer.address : e.read(isa::Type::Ptr, pointer));
}

void Annotator::keep_result(Emitter& e, Id value) {
  if (!result_) {
    const auto description = descriptions_.find(function_->id());
    const SourceType* type = &type_of(value);
    if (has_variables_ && !module_.is_shader && description != descriptions_.end()) {
      const DebugEntry& function = entries_[description->second];
      const bool is_template = function.kind == OpenCLDebugInfo100DebugTypeTemplate;
      type = &types_[entries_[(is_template ? entries_[function.id(0)] : function).id(1)].id(1)];
    }
    result_ = add_variable({.type = type, .scope = function_scope_, .role = Role::Result});
  }
  note_copy(e, *result_, value);
}

uint32_t Annotator::add_variable(SourceVariable variable) {
  output_.variables.push_back(std::move(variable));
  return output_.variables.size() - 1;
}

void Annotator::note(Emitter& e, DebugNote note, Value operand) {
  // A note is no access to memory, and must not keep a vector's load from being paired with its store.
  const Emitter::VectorLoad load = e.last_load;
  emit_probe(e, output_.notes.size(), operand);
  e.last_load = load;
  output_.notes.push_back(note);
}

void Annotator::note_address(Emitter& e, uint32_t variable, Value pointer) {
  note(e, {.kind = DebugNote::Kind::Variable, .variable = variable},
       e.emit(Op::PtrToInt, isa::Type::I64, {pointer}));
}

void Annotator::note_copy(Emitter& e, uint32_t variable, Id value) {
  const Type& type = unit_.types.of_value(value);
  SourceVariable& described = output_.variables[variable];
  described.storage = Storage::Copy;
  const uint64_t size = std::max(type.size, std::min<uint64_t>(described.type->size, UINT16_MAX));
  auto copy = copies_.find({variable, size});
  if (copy == copies_.end())
    copy = copies_.emplace(std::pair(variable, size), e.new_variable(size, type.alignment)).first;
  e.write(copy->second, type, e.values(value));
  note_address(e, variable, copy->second.address);
}

}  // namespace lockstep::frontend::spirv
