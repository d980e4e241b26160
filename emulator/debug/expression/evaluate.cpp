#include "emulator/debug/expression/evaluate.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "emulator/debug/error.hpp"
#include "emulator/debug/expression/operators.hpp"

namespace lockstep::debug {
namespace {

using Kind = Expression::Kind;

/// A fact about the work-item, as OpenCL C, GLSL and the debugger name it.
template <class Field>
struct Fact {
  std::array<std::string_view, 3> names;
  Field WorkItem::* field;
};

constexpr Fact<Size3> kVectorFacts[] = {
    {{"get_global_id", "gl_GlobalInvocationID", "$item"}, &WorkItem::global_id},
    {{"get_local_id", "gl_LocalInvocationID"}, &WorkItem::local_id},
    {{"get_group_id", "gl_WorkGroupID", "$group"}, &WorkItem::group_id},
    {{"get_global_size"}, &WorkItem::global_size},
    {{"get_local_size", "gl_WorkGroupSize"}, &WorkItem::local_size},
    {{"get_num_groups", "gl_NumWorkGroups"}, &WorkItem::group_count},
    {{"get_global_offset"}, &WorkItem::global_offset},
};

constexpr Fact<uint64_t> kScalarFacts[] = {
    {{"get_work_dim"}, &WorkItem::dimensions},
    {{"get_sub_group_local_id", "gl_SubgroupInvocationID", "$lane"}, &WorkItem::lane},
    {{"get_sub_group_id", "gl_SubgroupID", "$subgroup"}, &WorkItem::subgroup},
    {{"get_max_sub_group_size", "gl_SubgroupSize"}, &WorkItem::subgroup_size},
    {{"get_num_sub_groups", "gl_NumSubgroups"}, &WorkItem::subgroup_count},
    {{"get_local_linear_id", "gl_LocalInvocationIndex"}, &WorkItem::local_linear_id},
    {{"get_sub_group_size"}, &WorkItem::lanes},
};

template <class Field, size_t Count>
const Fact<Field>* find_fact(const Fact<Field> (&facts)[Count], std::string_view name) {
  const auto* found = std::ranges::find_if(
      facts, [&](const auto& fact) { return std::ranges::count(fact.names, name) != 0; });
  return found != std::end(facts) ? found : nullptr;
}

bool is_fact(std::string_view name) {
  return find_fact(kVectorFacts, name) != nullptr || find_fact(kScalarFacts, name) != nullptr;
}

bool is_programs(std::string_view name) {
  return name[0] != '$' && !(name.starts_with("gl_") && is_fact(name));
}

/// `$`, `$$` or `$2`.
bool is_history(std::string_view name) {
  return name == "$$" ||
         (name[0] == '$' && name.find_first_not_of("0123456789", 1) == std::string_view::npos);
}

/// One that the user makes by setting it.
bool is_convenience(std::string_view name) { return name[0] == '$' && !is_history(name) && !is_fact(name); }

class Evaluator {
 public:
  Evaluator(const Surroundings& surroundings, Conveniences& conveniences)
      : here_(surroundings), conveniences_(conveniences) {}

  Value operator()(const Expression& expression) {
    const auto operand = [&](size_t index) { return (*this)(expression.operands[index]); };
    const std::string& text = expression.text;
    switch (expression.kind) {
      case Kind::Literal: return expression.value;
      case Kind::Name: return named(text);
      case Kind::Call: return call(text, operands_of(expression));
      case Kind::Member: return select_member(operand(0), text, here_);
      case Kind::Index: return select_element(operand(0), operand(1), here_);
      case Kind::Unary: return apply_unary(text, operand(0), here_);
      case Kind::Conditional: return operand(is_true(operand(0), here_) ? 1 : 2);
      case Kind::Assignment: return assign(expression);
      case Kind::Vector: return make_vector(expression);
      case Kind::Cast:
        if (expression.operands.empty())
          fail("{} is a type, not a value.", type_name(*expression.value.type));
        return convert(operand(0), *expression.value.type, here_);
      case Kind::Binary: break;
    }
    if (text != "&&" && text != "||") return apply_binary(text, operand(0), operand(1), here_);
    const bool first = is_true(operand(0), here_);
    return truth(first == (text == "||") ? first : is_true(operand(1), here_));
  }

 private:
  std::vector<Value> operands_of(const Expression& expression) {
    std::vector<Value> values;
    values.reserve(expression.operands.size());
    for (const Expression& operand : expression.operands) values.push_back((*this)(operand));
    return values;
  }

  Value named(const std::string& name) const {
    if (is_programs(name)) return follow_reference(here_.variable(name), here_);
    if (const auto* fact = find_fact(kScalarFacts, name))
      return make_integer(int_type(), here_.work_item().*fact->field);
    if (const auto* fact = find_fact(kVectorFacts, name)) {
      const WorkItem item = here_.work_item();
      std::vector<Value> parts;
      for (const uint64_t part : item.*fact->field) parts.push_back(make_integer(size_type(), part));
      if (name[0] != '$') return gather(vector_of(scalar_type(TypeKind::Unsigned, 4), 3), parts, here_);
      parts.resize(item.dimensions);
      return parts.size() == 1 ? parts[0] : gather(vector_of(size_type(), parts.size()), parts, here_);
    }
    if (const auto own = conveniences_.variables.find(name); own != conveniences_.variables.end())
      return own->second;

    const std::vector<Value>& history = conveniences_.history;
    if (!is_history(name)) fail("{} has not been set. $lane, $subgroup, $group and $item always are.", name);
    size_t number = name == "$" ? history.size() : name == "$$" ? history.size() - 1 : 0;
    std::from_chars(name.data() + 1, name.data() + name.size(), number);
    if (number - 1 >= history.size()) fail("The history has no value {}.", name);
    return history[number - 1];
  }

  Value call(const std::string& name, const std::vector<Value>& arguments) const {
    const auto takes = [&](size_t count) {
      if (arguments.size() != count) fail("{}() takes {} argument{}.", name, count, count == 1 ? "" : "s");
    };
    if (const auto* fact = find_fact(kScalarFacts, name)) {
      takes(0);
      return make_integer(scalar_type(TypeKind::Unsigned, 4), here_.work_item().*fact->field);
    }
    if (const auto* fact = find_fact(kVectorFacts, name)) {
      takes(1);
      const uint64_t dimension = bits_of(convert(arguments[0], size_type(), here_), here_);
      if (dimension > 2) fail("The dimension must be 0, 1 or 2.");
      return make_integer(size_type(), (here_.work_item().*fact->field)[dimension]);
    }
    if (name == "isnan" || name == "isinf" || name == "isfinite") {
      takes(1);
      const double number = real_of(decay(arguments[0], here_), here_);
      return truth(name == "isnan"   ? std::isnan(number)
                   : name == "isinf" ? std::isinf(number)
                                     : std::isfinite(number));
    }
    if (name == "abs" || name == "fabs") {
      takes(1);
      return apply_unary(real_of(decay(arguments[0], here_), here_) < 0 ? "-" : "+", arguments[0], here_);
    }
    if (name == "min" || name == "max") {
      takes(2);
      const bool first_is_less = is_true(apply_binary("<", arguments[0], arguments[1], here_), here_);
      return apply_unary("+", arguments[first_is_less == (name == "min") ? 0 : 1], here_);
    }
    fail(
        "{}() cannot be called here. Only the work-item functions, such as get_global_id, and isnan, isinf, "
        "isfinite, abs, fabs, min and max can.",
        name);
  }

  Value make_vector(const Expression& expression) {
    const std::vector<Value> parts = operands_of(expression);
    if (parts.empty()) fail("The list is empty.");
    if (expression.value.type != nullptr) return gather(*expression.value.type, parts, here_);
    // A list in braces is of the widest type in it.
    Value widest = parts[0];
    for (const Value& part : parts) widest = apply_binary("+", widest, part, here_);
    return gather(array_of(*widest.type, parts.size()), parts, here_);
  }

  Value assign(const Expression& assignment) {
    const Expression& left = assignment.operands[0];
    Value value = (*this)(assignment.operands[1]);
    if (!assignment.text.empty()) value = apply_binary(assignment.text, (*this)(left), value, here_);
    if (left.kind == Kind::Name && is_convenience(left.text))
      return conveniences_.variables[left.text] = {.type = value.type, .bytes = bytes_of(value, here_)};

    Value target = (*this)(left);
    if (target.kind() == TypeKind::Struct && value.kind() != TypeKind::Struct) target = decay(target, here_);
    if (!target.address) fail("The left side is not a variable or a part of one, so it cannot be set.");
    if (target.is_read_only) fail("This variable has been optimised out of memory, so it cannot be set.");
    // One number can fill an array of any length, so see first that there is such an array.
    bytes_of(target, here_);
    store(target, convert(value, *target.type, here_));
    return target;
  }

  /// Something else may lie between the elements, as between those of a column in a row-major matrix.
  void store(const Value& target, const Value& value) const {
    if (!is_sequence(target.kind())) return here_.write(*target.address, value.bytes);
    for (uint64_t index = 0; index < target.plain_type().count; ++index)
      store(element_of(target, index), element_of(value, index));
  }

  const Surroundings& here_;
  Conveniences& conveniences_;
};

}  // namespace

Value evaluate(const Expression& expression, const Surroundings& surroundings, Conveniences& conveniences) {
  return Evaluator(surroundings, conveniences)(expression);
}

std::vector<std::string> variables_in(const Expression& expression) {
  std::vector<std::string> names;
  if (expression.kind == Kind::Name && is_programs(expression.text)) names.push_back(expression.text);
  for (const Expression& operand : expression.operands)
    std::ranges::move(variables_in(operand), std::back_inserter(names));
  return names;
}

}  // namespace lockstep::debug
