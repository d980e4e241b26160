#include <fmt/core.h>

#include <unordered_map>

#include "isa/error.hpp"
#include "isa/text.hpp"
#include "isa/text/names.hpp"
#include "isa/text/scanner.hpp"

namespace lockstep::isa {
namespace {

using namespace text;

/// Names that may be used before they are defined. A use gives a ticket, which is exchanged for the name's
/// index once every definition has been seen.
template <class Name>
class Symbols {
 public:
  explicit Symbols(const char* kind) : kind_(kind) {}

  uint32_t use(Name name, unsigned line) {
    const auto [entry, is_new] = tickets_.try_emplace(std::move(name), entries_.size());
    if (is_new) entries_.push_back({entry->first, line});
    return entry->second;
  }

  void define(Name name, uint32_t index, unsigned line) {
    Entry& entry = entries_[use(std::move(name), line)];
    if (entry.index != kNone)
      Scanner::fail_at(line, fmt::format("{} '{}' is defined twice", kind_, entry.name));
    entry.index = index;
  }

  /// A ticket for something that has no name.
  uint32_t anonymous(uint32_t index) {
    entries_.push_back({.index = index});
    return entries_.size() - 1;
  }

  uint32_t resolve(uint32_t ticket) const {
    const Entry& entry = entries_[ticket];
    if (entry.index == kNone)
      Scanner::fail_at(entry.line, fmt::format("{} '{}' is not defined", kind_, entry.name));
    return entry.index;
  }

 private:
  struct Entry {
    std::string_view name;
    unsigned line = 0;
    uint32_t index = kNone;
  };
  const char* kind_;
  std::unordered_map<Name, uint32_t> tickets_;
  std::vector<Entry> entries_;
};

/// What a function's body may name.
struct Locals {
  Symbols<std::string_view> values{"value"};
  Symbols<std::string_view> blocks{"block"};
};

class Parser {
 public:
  explicit Parser(std::string_view text) : in_(text) {}

  Module parse_module() {
    while (in_.next_line()) {
      if (in_.accept("file")) {
        module_.files.push_back(in_.quoted());
      } else if (in_.accept("frame")) {
        std::string function = in_.quoted();
        in_.expect("at");
        module_.frames.push_back({std::move(function), parse_location()});
      } else if (in_.accept("variable")) {
        module_.variables.push_back({in_.quoted()});
      } else if (in_.accept("global")) {
        parse_global();
      } else if (in_.accept("function")) {
        parse_function();
      } else {
        in_.fail_expecting("'file', 'frame', 'variable', 'global' or 'function'");
      }
    }
    resolve_symbols();
    return std::move(module_);
  }

 private:
  void resolve_symbols() {
    for (Global& global : module_.globals) {
      for (Global::Relocation& relocation : global.relocations)
        relocation.target = globals_.resolve(relocation.target);
    }
    for (Function& function : module_.functions) {
      for (Instruction& instruction : function.values) {
        const ImmediateKind kind = immediate_kind(instruction.op);
        if (kind == ImmediateKind::Function)
          instruction.immediate = functions_.resolve(instruction.immediate);
        if (kind == ImmediateKind::Global) instruction.immediate = globals_.resolve(instruction.immediate);
      }
    }
  }

  std::string symbol() {
    in_.expect('@');
    return in_.name();
  }

  Type type() { return in_.one_of<Type>(kTypeNames, "a type"); }

  template <class Number>
  Number keyed_number(std::string_view key) {
    in_.expect(key);
    return in_.number<Number>();
  }

  template <class Number>
  Number optional_number(std::string_view key) {
    return in_.accept(key) ? in_.number<Number>() : 0;
  }

  Op op_named(std::string_view text) const {
    static const auto by_text = [] {
      std::unordered_map<std::string_view, Op> ops;
      for (size_t op = 0; op < kOps.size(); ++op) ops[kOps[op].text] = static_cast<Op>(op);
      return ops;
    }();
    const auto found = by_text.find(text);
    if (found == by_text.end()) in_.fail(fmt::format("'{}' is not an operation", text));
    return found->second;
  }

  void parse_global() {
    Global global{.name = symbol()};
    globals_.define(global.name, module_.globals.size(), in_.line());
    global.space = in_.one_of<Space>(kSpaceNames, "an address space");
    global.size = keyed_number<uint64_t>("size");
    global.alignment = keyed_number<uint32_t>("align");
    if (in_.accept("data")) {
      const std::string_view digits = in_.word("hexadecimal digits");
      if (digits.size() % 2 != 0) in_.fail("data needs two digits for each byte");
      for (size_t at = 0; at < digits.size(); at += 2)
        global.data.push_back(in_.convert<uint8_t>(digits.substr(at, 2), 16));
    }
    while (in_.accept("pointer")) {
      global.relocations.push_back(
          {in_.number<uint64_t>(), globals_.use(symbol(), in_.line()), in_.number<int64_t>()});
    }
    module_.globals.push_back(std::move(global));
  }

  void parse_function() {
    Locals locals;
    Function& function = module_.functions.emplace_back(parse_heading(locals));
    if (!in_.accept('{')) return;
    while (true) {
      if (!in_.next_line()) in_.fail_expecting("'}'");
      if (in_.accept('}')) break;
      parse_statement(function, locals);
    }
    for (Instruction& instruction : function.values) {
      for (Value& operand : instruction.operands) operand = locals.values.resolve(operand);
      for (BlockId& block : instruction.blocks) block = locals.blocks.resolve(block);
    }
  }

  Function parse_heading(Locals& locals) {
    std::string name = symbol();
    functions_.define(name, module_.functions.size(), in_.line());
    std::vector<Type> parameters;
    in_.expect('(');
    while (!in_.accept(')')) {
      if (!parameters.empty()) in_.expect(',');
      parameters.push_back(type());
      if (in_.accept('%')) locals.values.define(in_.word("a name"), parameters.size() - 1, in_.line());
    }
    std::vector<Type> results;
    if (in_.accept('-')) {
      in_.expect('>');
      do results.push_back(type());
      while (in_.accept(','));
    }
    return {std::move(name), std::move(parameters), std::move(results)};
  }

  /// A label or an instruction.
  void parse_statement(Function& function, Locals& locals) {
    std::string_view name;
    if (in_.accept('%')) {
      name = in_.word("a name");
      in_.expect('=');
    }
    const std::string_view first = in_.word("an operation");
    if (name.empty() && in_.accept(':')) return locals.blocks.define(first, function.add_block(), in_.line());
    if (function.blocks.empty()) in_.fail("an instruction comes before the first label");

    Instruction instruction{.op = op_named(first)};
    if (!name.empty() && instruction.op != Op::Call) instruction.type = type();
    instruction.immediate = parse_immediate(instruction.op);
    if (!in_.at_line_end() && in_.peek() != "at") {
      do parse_operand(instruction, function, locals);
      while (in_.accept(','));
    }
    if (in_.accept("at")) instruction.location = parse_location();

    const Value value = function.add(std::move(instruction));
    function.blocks.back().push_back(value);
    if (!name.empty()) locals.values.define(name, value, in_.line());
  }

  void parse_operand(Instruction& instruction, Function& function, Locals& locals) {
    const bool is_target =
        instruction.op == Op::Jump || (instruction.op == Op::Branch && !instruction.operands.empty());
    if (is_target || instruction.op == Op::Phi) {
      instruction.blocks.push_back(locals.blocks.use(in_.word("a label"), in_.line()));
      if (is_target) return;
      in_.expect(':');
    }
    if (in_.accept('%')) {
      instruction.operands.push_back(locals.values.use(in_.word("a name"), in_.line()));
      return;
    }
    const Type type = in_.accept_one_of<Type>(kTypeNames).value_or(instruction.type);
    if (type == Type::Void) in_.fail_expecting("a value, or a type and a constant");
    instruction.operands.push_back(locals.values.anonymous(function.constant(type, parse_literal(type))));
  }

  uint64_t parse_literal(Type type) {
    const std::string_view word = in_.word("a value");
    const bool is_bits = word.starts_with("0x");
    if (type == Type::F32 && !is_bits) return std::bit_cast<uint32_t>(in_.convert<float>(word));
    if (type == Type::F64 && !is_bits) return std::bit_cast<uint64_t>(in_.convert<double>(word));
    if (word.starts_with('-')) {
      if (const auto value = in_.convert<int64_t>(word); value >= signed_min(type)) return value;
    } else {
      const auto value = is_bits ? in_.convert<uint64_t>(word.substr(2), 16) : in_.convert<uint64_t>(word);
      if (value <= all_ones(type)) return value;
    }
    in_.fail(fmt::format("{} does not fit in {}", word, name_of(type)));
  }

  Location parse_location() {
    Location location{.line = in_.number<uint32_t>()};
    in_.expect(':');
    location.column = in_.number<uint16_t>();
    if (in_.accept("file")) location.file = in_.number<uint16_t>();
    if (in_.accept("frame")) location.frame = in_.number<uint32_t>();
    return location;
  }

  uint64_t parse_immediate(Op op) {
    const ImmediateKind kind = immediate_kind(op);
    if (kind == ImmediateKind::Function) return functions_.use(symbol(), in_.line());
    if (kind == ImmediateKind::Global) return globals_.use(symbol(), in_.line());
    if (!in_.accept('[')) return kind == ImmediateKind::Access ? encode(Access{}) : 0;
    const uint64_t immediate = parse_attributes(kind);
    in_.expect(']');
    return immediate;
  }

  uint64_t parse_attributes(ImmediateKind kind) {
    switch (kind) {
      case ImmediateKind::Access: return encode(parse_access());
      case ImmediateKind::Extent:
        return encode(Extent{keyed_number<uint32_t>("size"), keyed_number<uint32_t>("align")});
      case ImmediateKind::Query:
        return encode(Query{in_.one_of<Query::Kind>(kQueryNames, "a query"),
                            in_.peek().empty() ? 0 : in_.number<uint32_t>()});
      case ImmediateKind::Collective:
        return encode(Collective{in_.one_of<Collective::Kind>(kCollectiveNames, "a kind of collective"),
                                 op_named(in_.word("an operation")), in_.accept("half"),
                                 optional_number<uint32_t>("cluster")});
      case ImmediateKind::Service: return encode(in_.one_of<Service>(kServiceNames, "a service"));
      case ImmediateKind::Note:
        return encode(Note{in_.one_of<Note::Kind>(kNoteNames, "a kind of note"),
                           in_.accept_one_of<Scope>(kScopeNames).value_or(Scope::WorkItem),
                           optional_number<uint8_t>("order"), optional_number<uint8_t>("memory"),
                           optional_number<uint32_t>("number")});
      case ImmediateKind::Probe:
        return encode(
            Probe{in_.one_of<Probe::Observer>(kObserverNames, "an observer"), in_.number<uint32_t>()});
      default: return in_.number<uint64_t>();
    }
  }

  Access parse_access() {
    Access access;
    while (!in_.peek().empty()) {
      if (const auto space = in_.accept_one_of<Space>(kSpaceNames)) {
        access.space = *space;
      } else if (in_.accept("volatile")) {
        access.is_volatile = true;
      } else if (in_.accept("proved")) {
        access.proved = true;
      } else if (const auto bit = in_.accept_one_of<unsigned>(kMarkNames)) {
        access.marks |= 1U << *bit;
      } else if (in_.accept("allocation")) {
        const auto number = in_.number<uint32_t>();
        access.allocation = number;
        if (access.allocation != number) in_.fail(fmt::format("{} is too large for an allocation", number));
      } else {
        access.combine = op_named(in_.word("an operation"));
      }
    }
    return access;
  }

  Scanner in_;
  Module module_;
  Symbols<std::string> functions_{"function"};
  Symbols<std::string> globals_{"global"};
};

}  // namespace

Module parse(std::string_view text) {
  if (text.size() > kLongestText)
    throw InputError(fmt::format("ISA text is longer than {} MiB", kLongestText >> 20));
  return Parser(text).parse_module();
}

}  // namespace lockstep::isa
