#include <fmt/format.h>

#include <bit>

#include "tests/random_kernels/syntax.hpp"

namespace lockstep::random_kernels {
namespace {

constexpr std::string_view kPrelude = R"(#pragma OPENCL FP_CONTRACT OFF
#define ITEM (uint)((get_global_id(1) - get_global_offset(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0))
#define ITEMS (uint)(get_global_size(0) * get_global_size(1))
#define LOCAL_ITEM (uint)(get_local_id(1) * get_local_size(0) + get_local_id(0))
#define LOCAL_ITEMS (uint)(get_local_size(0) * get_local_size(1))
#define SHARED global const uint* in, global uint* row, global uint* column, global uint* counters, int n, local uint* tile
#define PASS in, row, column, counters, n, tile
uint mix4(uint4 b) { return b.x + 3 * b.y + 5 * b.z + 7 * b.w; }
uint float_bits(float x) { return isnan(x) ? 0 : as_uint(x); }
ulong double_bits(double x) { return isnan(x) ? 0 : as_ulong(x); }
)";

std::string literal(Type type, uint64_t number) {
  switch (type) {
    case Type::Float: return fmt::format("({:a}f)", std::bit_cast<double>(number));
    case Type::Double: return fmt::format("({:a})", std::bit_cast<double>(number));
    case Type::UInt: return fmt::format("{}u", number);
    case Type::Int:
      if (number <= INT32_MAX) return fmt::to_string(number);
      [[fallthrough]];
    default: return fmt::format("({}){:#x}", name_of(type), number);
  }
}

/// {0}, {1} and {2} are the operands, {n} the number, {to} the type and {from} the first operand's type.
const char* pattern(const Expression& e) {
  constexpr std::array kArrays = {"in", "table", "tile", "counters", "column", "row", "scratch", "own"};
  switch (e.form) {
    case Form::Constant:
    case Form::Call: break;
    case Form::Variable: return "v{n}";
    case Form::Address: return kArrays[e.number];
    case Form::GlobalId: return "get_global_id({n})";
    case Form::LocalId: return "get_local_id({n})";
    case Form::GroupId: return "get_group_id({n})";
    case Form::LocalSize: return "get_local_size({n})";
    case Form::Argument: return "n";
    case Form::Item: return "ITEM";
    case Form::ItemCount: return "ITEMS";
    case Form::LocalItem: return "LOCAL_ITEM";
    case Form::LocalItemCount: return "LOCAL_ITEMS";
    case Form::SubgroupId: return "get_sub_group_id()";
    case Form::SubgroupLocalId: return "get_sub_group_local_id()";
    case Form::SubgroupSize: return "get_sub_group_size()";
    case Form::Add: return "({0} + {1})";
    case Form::Subtract: return "({0} - {1})";
    case Form::Multiply: return "({0} * {1})";
    case Form::Divide: return "({0} / {1})";
    case Form::Remainder: return "({0} % {1})";
    case Form::And: return "({0} & {1})";
    case Form::Or: return "({0} | {1})";
    case Form::Xor: return "({0} ^ {1})";
    case Form::ShiftLeft: return "({0} << {1})";
    case Form::ShiftRight: return "({0} >> {1})";
    case Form::Rotate: return "rotate({0}, {1})";
    case Form::Min: return "min({0}, {1})";
    case Form::Max: return "max({0}, {1})";
    case Form::Negate: return "(-{0})";
    case Form::Complement: return "(~{0})";
    case Form::LeadingZeros: return "clz({0})";
    case Form::PopCount: return "popcount({0})";
    case Form::Fma: return "fma({0}, {1}, {2})";
    case Form::Absolute: return "fabs({0})";
    case Form::Floor: return "floor({0})";
    case Form::SquareRoot: return "sqrt({0})";
    case Form::Less: return "({0} < {1})";
    case Form::LessOrEqual: return "({0} <= {1})";
    case Form::Greater: return "({0} > {1})";
    case Form::GreaterOrEqual: return "({0} >= {1})";
    case Form::Equal: return "({0} == {1})";
    case Form::NotEqual: return "({0} != {1})";
    case Form::Not: return "(!{0})";
    case Form::LogicalAnd: return "({0} && {1})";
    case Form::LogicalOr: return "({0} || {1})";
    case Form::Conditional:
      return e.type == Type::Pointer ? "({0} ? (uint*){1} : (uint*){2})" : "({to})({0} ? {1} : {2})";
    case Form::Convert:
      return is_float(e.operands[0].type) && !is_float(e.type) ? "convert_{to}_sat({0})" : "({to}){0}";
    case Form::FloatBits: return "{from}_bits({0})";
    case Form::Load: return e.type == Type::UInt ? "{0}[{1}]" : "((const {to}*){0})[{1}]";
    case Form::LoadFour: return "mix4(vload4({1}, {0}))";
    case Form::Ballot: return "mix4(sub_group_ballot({0}))";
    case Form::Any: return "(sub_group_non_uniform_any({0}) != 0)";
    case Form::Elect: return "(sub_group_elect() != 0)";
    case Form::BroadcastFirst: return "sub_group_broadcast_first({0})";
    case Form::Shuffle: return "sub_group_shuffle({0}, {1})";
    case Form::ReduceAdd: return "sub_group_non_uniform_reduce_add({0})";
    case Form::ReduceMax: return "sub_group_non_uniform_reduce_max({0})";
    case Form::InclusiveXor: return "sub_group_non_uniform_scan_inclusive_xor({0})";
    case Form::ExclusiveAdd: return "sub_group_non_uniform_scan_exclusive_add({0})";
  }
  return "";
}

std::vector<std::string> spell(const std::vector<Expression>& expressions);

std::string spell(const Expression& e) {
  if (e.form == Form::Constant) return literal(e.type, e.number);
  std::vector<std::string> operands = spell(e.operands);
  if (e.form == Form::Call) return fmt::format("f{}(PASS, {})", e.number, fmt::join(operands, ", "));
  operands.resize(3);
  return fmt::format(fmt::runtime(pattern(e)), operands[0], operands[1], operands[2], fmt::arg("n", e.number),
                     fmt::arg("to", name_of(e.type)),
                     fmt::arg("from", e.operands.empty() ? "" : name_of(e.operands[0].type)));
}

std::vector<std::string> spell(const std::vector<Expression>& expressions) {
  std::vector<std::string> texts;
  texts.reserve(expressions.size());
  for (const Expression& expression : expressions) texts.push_back(spell(expression));
  return texts;
}

class Printer {
 public:
  std::string print(const Kernel& kernel) {
    text_ = kPrelude;
    line("constant uint table[] = {{{}}};", fmt::join(kTable, ", "));
    for (size_t index = 0; index + 1 < kernel.functions.size(); ++index) {
      const Function& helper = kernel.functions[index];
      std::string parameters;
      for (unsigned i = 0; i < helper.parameters; ++i)
        parameters += fmt::format(", {} v{}", name_of(helper.variables[i]), i);
      open("{} f{}(SHARED{})", name_of(helper.result), index, parameters);
      print_body(helper);
      line("return v0;");
      close();
    }
    open(
        "kernel void test(global const uint* in, global uint* rows, global uint* columns, global uint* "
        "counters, int n)");
    line("global uint *row = rows + ITEM * {}, *column = columns + ITEM;", kSlots);
    line("uint own[{}] __attribute__((aligned(8))) = {{0}};", kSlots);
    if (kernel.uses_groups) {
      print_local_memory(kernel.local[0] * kernel.local[1]);
    } else {
      line("local uint* tile = 0;");
    }
    print_body(kernel.functions.back());
    close();
    return text_;
  }

 private:
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += std::string(2 * depth_, ' ') + fmt::format(format, std::forward<Arguments>(arguments)...) + '\n';
  }

  template <class... Arguments>
  void open(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    line("{} {{", fmt::format(format, std::forward<Arguments>(arguments)...));
    ++depth_;
  }

  void close(const std::string& tail = "") {
    --depth_;
    line("}}{}", tail);
  }

  void print_local_memory(unsigned items) {
    line("local uint tile[{}], scratches[{}] __attribute__((aligned(8)));", items, items * kSlots);
    line("local uint* scratch = scratches + LOCAL_ITEM * {};", kSlots);
    line("for (int i = 0; i < {}; i++) scratch[i] = 0;", kSlots);
    // A smaller work-group at the edge of the range clears the whole tile too.
    line("for (uint i = LOCAL_ITEM; i < {}; i += LOCAL_ITEMS) tile[i] = 0;", items);
    line("barrier(CLK_LOCAL_MEM_FENCE);");
  }

  void print_body(const Function& function) {
    for (size_t i = function.parameters; i < function.variables.size(); ++i)
      line("{} v{} = {};", name_of(function.variables[i]), i,
           function.variables[i] == Type::Pointer ? "row" : "0");
    print(function.body);
  }

  void print(const Block& block) {
    for (const Statement& statement : block) print(statement, spell(statement.expressions));
  }

  void print(const Statement& s, const std::vector<std::string>& e) {
    using enum Statement::Kind;
    switch (s.kind) {
      case Assign: return line("v{} = {};", s.variable, e[0]);
      case Store:
        if (s.expressions[2].type == Type::UInt) return line("{}[{}] = {};", e[0], e[1], e[2]);
        return line("(({}*){})[{}] = {};", name_of(s.expressions[2].type), e[0], e[1], e[2]);
      case Atomic:
        return line("atomic_{}(&{}[{}], {});",
                    s.combine == Form::Add   ? "add"
                    : s.combine == Form::Xor ? "xor"
                                             : "max",
                    e[0], e[1], e[2]);
      case Barrier:
        for (const Block& block : s.blocks) {
          line("barrier(CLK_LOCAL_MEM_FENCE);");
          print(block);
        }
        return line("barrier(CLK_LOCAL_MEM_FENCE);");
      case If:
        open("if ({})", e[0]);
        print(s.blocks[0]);
        close();
        if (s.blocks[1].empty()) return;
        open("else");
        print(s.blocks[1]);
        return close();
      case Switch:
        open("switch ({})", e[0]);
        for (size_t i = 0; i < s.labels.size(); ++i) {
          line("{}:;", s.labels[i] == Statement::kDefault ? "default" : fmt::format("case {}", s.labels[i]));
          print(s.blocks[i]);
        }
        return close();
      case For:
        open("for (v{0} = {1}; {3}; v{0} += {2})", s.variable, e[0], e[1], e[2]);
        print(s.blocks[0]);
        return close();
      case While:
      case DoWhile:
      case Forever:
        line("v{} = {};", s.variable, e[0]);
        open("{}", s.kind == While ? fmt::format("while ({})", e[2]) : s.kind == DoWhile ? "do" : "for (;;)");
        line("v{} += {};", s.variable, e[1]);
        print(s.blocks[0]);
        if (s.kind == Forever) line("break;");
        return close(s.kind == DoWhile ? fmt::format(" while ({});", e[2]) : "");
      case Break: return line("break;");
      case Continue: return line("continue;");
      case Return: return line("return{};", e.empty() ? "" : ' ' + e[0]);
    }
  }

  std::string text_;
  size_t depth_ = 0;
};

}  // namespace

std::string to_source(const Kernel& kernel) { return Printer().print(kernel); }

}  // namespace lockstep::random_kernels
