#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "isa/text.hpp"
#include "isa/text/names.hpp"

namespace lockstep::isa {
namespace {

using namespace text;

/// Stands for anything that a broken module leaves without a name.
constexpr std::string_view kInvalid = "?";

template <class Names, class Enum>
std::string_view spell(const Names& names, Enum value) {
  const auto index = static_cast<size_t>(value);
  return index < names.size() ? names[index] : kInvalid;
}

std::string_view spell(Type type) { return spell(kTypeNames, type); }
std::string_view spell(Op op) { return static_cast<size_t>(op) < kOps.size() ? info(op).text : kInvalid; }

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
      quoted += c;
    } else {
      quoted += fmt::format("\\{:02x}", static_cast<uint8_t>(c));
    }
  }
  return quoted + '"';
}

std::string symbol(const std::string& name) {
  return '@' + (!name.empty() && std::ranges::all_of(name, is_word_character) ? name : quote(name));
}

template <class Named>
std::string symbol(const std::vector<Named>& all, uint64_t index) {
  return index < all.size() ? symbol(all[index].name) : std::string(kInvalid);
}

/// The shortest decimal that reads back exactly; the bits, for a NaN.
template <class Float, class Bits>
std::string float_literal(Bits bits) {
  const auto value = std::bit_cast<Float>(bits);
  return std::isnan(value) ? fmt::format("{:#x}", bits) : fmt::to_string(value);
}

std::string literal(Type type, uint64_t bits) {
  if (type == Type::F32) return float_literal<float>(static_cast<uint32_t>(bits));
  if (type == Type::F64) return float_literal<double>(bits);
  constexpr int64_t kLargestDecimal = 1'000'000;
  const int64_t value = is_integer(type) ? to_signed(bits, type) : static_cast<int64_t>(bits);
  return value >= -kLargestDecimal && value <= kLargestDecimal ? fmt::to_string(value)
                                                               : fmt::format("{:#x}", bits);
}

std::string at(Location location) {
  std::string text = fmt::format(" at {}:{}", location.line, location.column);
  if (location.file != 0) text += fmt::format(" file {}", location.file);
  if (location.frame != 0) text += fmt::format(" frame {}", location.frame);
  return text;
}

/// The words between an instruction's brackets. Defaults are left out.
std::vector<std::string> attributes(const Instruction& instruction) {
  std::vector<std::string> words;
  const auto word = [&](std::string_view text, bool wanted = true) {
    if (wanted) words.emplace_back(text);
  };
  const auto number = [&](std::string_view key, uint64_t value) {
    if (value != 0) words.push_back(fmt::format("{} {}", key, value));
  };
  switch (immediate_kind(instruction.op)) {
    case ImmediateKind::Unused:
      word(fmt::to_string(instruction.immediate), instruction.immediate != 0);
      break;
    case ImmediateKind::Number: word(fmt::to_string(instruction.immediate)); break;
    case ImmediateKind::Access: {
      const auto access = instruction.as<Access>();
      word(spell(kSpaceNames, access.space), access.space != Space::Generic);
      word(spell(access.combine), access.combine != Op::Select);
      word("volatile", access.is_volatile);
      word("proved", access.proved);
      number("allocation", access.allocation);
      for (size_t bit = 0; bit < kMarkNames.size(); ++bit)
        word(kMarkNames[bit], (access.marks >> bit & 1) != 0);
      break;
    }
    case ImmediateKind::Extent: {
      const auto extent = instruction.as<Extent>();
      word(fmt::format("size {} align {}", extent.size, extent.alignment));
      break;
    }
    case ImmediateKind::Query: {
      const auto query = instruction.as<Query>();
      word(spell(kQueryNames, query.kind));
      word(fmt::to_string(query.dimension), query.dimension != 0);
      break;
    }
    case ImmediateKind::Collective: {
      const auto collective = instruction.as<Collective>();
      word(spell(kCollectiveNames, collective.kind));
      word(spell(collective.combine));
      word("half", collective.is_half != 0);
      number("cluster", collective.cluster);
      break;
    }
    case ImmediateKind::Service: word(spell(kServiceNames, instruction.immediate)); break;
    case ImmediateKind::Note: {
      const auto note = instruction.as<Note>();
      word(spell(kNoteNames, note.kind));
      word(spell(kScopeNames, note.scope), note.scope != Scope::WorkItem);
      number("order", note.order);
      number("memory", note.memory);
      number("number", note.number);
      break;
    }
    case ImmediateKind::Probe: {
      const auto probe = instruction.as<Probe>();
      word(fmt::format("{} {}", spell(kObserverNames, probe.observer), probe.site));
      break;
    }
    case ImmediateKind::Function:
    case ImmediateKind::Global: break;
  }
  return words;
}

class FunctionPrinter {
 public:
  FunctionPrinter(const Module& module, const Function& function, std::string& out)
      : module_(module), function_(function), out_(out), numbers_(function.values.size(), kNone) {
    uint32_t next = 0;
    for (; next < std::min(function.parameters.size(), numbers_.size()); ++next) numbers_[next] = next;
    for (const Block& block : function.blocks) {
      for (const Value value : block) {
        if (value < numbers_.size() && has_name(function[value])) numbers_[value] = next++;
      }
    }
  }

  void print_function() {
    write("\nfunction {}(", symbol(function_.name));
    for (size_t i = 0; i < function_.parameters.size(); ++i)
      write("{}{} %{}", i == 0 ? "" : ", ", spell(function_.parameters[i]), i);
    out_ += ')';
    for (size_t i = 0; i < function_.results.size(); ++i)
      write("{}{}", i == 0 ? " -> " : ", ", spell(function_.results[i]));
    if (!function_.blocks.empty()) {
      out_ += " {\n";
      for (BlockId block = 0; block < function_.blocks.size(); ++block) {
        write("b{}:\n", block);
        for (const Value value : function_.blocks[block]) {
          out_ += "  ";
          print_instruction(value);
          out_ += '\n';
        }
      }
      out_ += '}';
    }
    out_ += '\n';
  }

  void print_instruction(Value value) {
    if (value >= numbers_.size() || spell(function_[value].op) == kInvalid) return write("{}", kInvalid);
    const Instruction& instruction = function_[value];
    if (numbers_[value] != kNone) write("%{} = ", numbers_[value]);
    out_ += spell(instruction.op);
    if (instruction.type != Type::Void) write(" {}", spell(instruction.type));
    print_immediate(instruction);
    print_operands(instruction);
    if (instruction.location != Location{}) out_ += at(instruction.location);
  }

 private:
  static bool has_name(const Instruction& instruction) {
    return instruction.type != Type::Void || instruction.op == Op::Call;
  }

  template <class... Arguments>
  void write(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(out_), format, std::forward<Arguments>(arguments)...);
  }

  void print_immediate(const Instruction& instruction) {
    const ImmediateKind kind = immediate_kind(instruction.op);
    if (kind == ImmediateKind::Function) write(" {}", symbol(module_.functions, instruction.immediate));
    if (kind == ImmediateKind::Global) write(" {}", symbol(module_.globals, instruction.immediate));
    if (const auto words = attributes(instruction); !words.empty()) write(" [{}]", fmt::join(words, " "));
  }

  void print_operands(const Instruction& instruction) {
    const char* separator = " ";
    size_t block = 0;
    for (const Value operand : instruction.operands) {
      out_ += std::exchange(separator, ", ");
      if (instruction.op == Op::Phi && block < instruction.blocks.size())
        write("b{}: ", instruction.blocks[block++]);
      print_operand(operand, instruction.type);
    }
    for (; block < instruction.blocks.size(); ++block)
      write("{}b{}", std::exchange(separator, ", "), instruction.blocks[block]);
  }

  void print_operand(Value value, Type implied) {
    if (value >= numbers_.size()) return write("{}", kInvalid);
    const Instruction& operand = function_[value];
    if (operand.op != Op::Constant) {
      if (numbers_[value] == kNone) return write("%dead.{}", value);
      return write("%{}", numbers_[value]);
    }
    if (operand.type != implied) write("{} ", spell(operand.type));
    out_ += literal(operand.type, operand.immediate);
  }

  const Module& module_;
  const Function& function_;
  std::string& out_;
  std::vector<uint32_t> numbers_;
};

std::string print_global(const Module& module, const Global& global) {
  std::string line = fmt::format("global {} {} size {} align {}", symbol(global.name),
                                 spell(kSpaceNames, global.space), global.size, global.alignment);
  if (!global.data.empty()) line += fmt::format(" data {:02x}", fmt::join(global.data, ""));
  for (const auto& [offset, target, addend] : global.relocations)
    line += fmt::format(" pointer {} {} {}", offset, symbol(module.globals, target), addend);
  return line + '\n';
}

}  // namespace

std::string print(const Module& module) {
  std::string out;
  for (const std::string& file : module.files) out += "file " + quote(file) + '\n';
  for (const Frame& frame : module.frames) out += "frame " + quote(frame.function) + at(frame.call) + '\n';
  for (const Declaration& variable : module.variables) out += "variable " + quote(variable.name) + '\n';
  for (const Global& global : module.globals) out += print_global(module, global);
  for (const Function& function : module.functions) FunctionPrinter(module, function, out).print_function();
  return out.starts_with('\n') ? out.substr(1) : out;
}

std::string print(const Module& module, const Function& function, Value value) {
  std::string out;
  FunctionPrinter(module, function, out).print_instruction(value);
  return out;
}

}  // namespace lockstep::isa
