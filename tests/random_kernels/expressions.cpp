#include "tests/random_kernels/expressions.hpp"

#include <bit>

#include "tests/random_kernels/numbers.hpp"

namespace lockstep::random_kernels {

Expression constant(Type type, uint64_t number) {
  return {Form::Constant, type, {}, apply(Form::Convert, type, Type::Long, number)};
}

Expression address(Array array) { return {Form::Address, Type::Pointer, {}, static_cast<uint64_t>(array)}; }

Expression convert(Type type, Expression e) {
  return e.type == type ? e : Expression{Form::Convert, type, {std::move(e)}};
}

Expression binary(Form form, Expression a, Expression b) {
  return {form, form >= Form::Less ? Type::Int : a.type, {std::move(a), std::move(b)}};
}

Expression digest(Expression e) {
  if (is_float(e.type)) e = {Form::FloatBits, e.type == Type::Float ? Type::UInt : Type::ULong, {e}};
  if (bit_width(e.type) == 64) e = binary(Form::Add, e, binary(Form::ShiftRight, e, constant(e.type, 29)));
  return convert(Type::UInt, e);
}

Type Expressions::word_type() {
  return dice_.pick({Type::Int, Type::Int, Type::UInt, Type::UInt, Type::Long, Type::ULong});
}

Type Expressions::element_type() {
  return dice_.percent(75) ? Type::UInt
                           : dice_.pick({Type::Char, Type::UChar, Type::Short, Type::UShort, Type::ULong});
}

Type Expressions::any_type() {
  if (scope_.has_floats && dice_.percent(30)) return dice_.pick({Type::Float, Type::Float, Type::Double});
  return dice_.percent(15) ? dice_.pick({Type::Char, Type::UChar, Type::Short, Type::UShort}) : word_type();
}

Expression Expressions::variable(unsigned index) const {
  return {Form::Variable, scope_.variables[index].type, {}, index};
}

Expression Expressions::literal(Type type) {
  if (is_float(type))
    return {Form::Constant,
            type,
            {},
            std::bit_cast<uint64_t>(
                dice_.pick({0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, 0x1.555556p-2, -7.25, 0x1p40}))};
  const uint64_t power = uint64_t{1} << dice_.below(dice_.percent(70) ? 8 : bit_width(type));
  const uint64_t small = dice_.below(9);
  return constant(type, dice_.pick<uint64_t>({small, small, small, -small, power, power, power - 1, -power,
                                              dice_.below(200), dice_.bits()}));
}

Expression Expressions::id(bool uniform) {
  const uint64_t axis = dice_.percent(25) ? 1 : 0;
  const bool by_group = kernel_.uses_groups && dice_.percent(50);
  if (uniform) {
    if (by_group) return {dice_.pick({Form::GroupId, Form::LocalSize}), Type::ULong, {}, axis};
    return {Form::Argument, Type::Int};
  }
  if (kernel_.uses_subgroups && dice_.percent(25))
    return {dice_.pick({Form::SubgroupLocalId, Form::SubgroupLocalId, Form::SubgroupId, Form::SubgroupSize}),
            Type::UInt};
  if (dice_.percent(30)) return {by_group ? Form::LocalItem : Form::Item, Type::UInt};
  return {by_group ? Form::LocalId : Form::GlobalId, Type::ULong, {}, axis};
}

Expression Expressions::leaf(Type type, bool uniform) {
  if (dice_.percent(15)) return literal(type);
  for (int attempt = 0; attempt < 4 && dice_.percent(75); ++attempt) {
    const unsigned index = dice_.below(scope_.variables.size());
    const VariableUse& use = scope_.variables[index];
    if (use.type != Type::Pointer && (use.is_uniform || !uniform)) return convert(type, variable(index));
  }
  return convert(type, id(uniform || dice_.percent(20)));
}

/// The sort of expression that strides and ranges are inferred from.
Expression Expressions::affine(Type type, bool uniform) {
  Expression e = convert(type, id(uniform));
  if (dice_.percent(40)) {
    const Expression amount = constant(type, dice_.pick({1, 2, 3, 4, 8, 16}));
    e = binary(dice_.pick({Form::Multiply, Form::ShiftLeft, Form::ShiftRight, Form::Divide, Form::Remainder}),
               e, amount);
  }
  if (dice_.percent(60))
    e = {dice_.pick({Form::Add, Form::Add, Form::Subtract}), type, {e, leaf(type, true)}};
  return e;
}

Expression Expressions::bounded(Type type, unsigned end, int depth, bool uniform) {
  if (std::has_single_bit(end) && dice_.percent(70))
    return binary(Form::And, any(type, depth, uniform), constant(type, end - 1));
  return convert(type, binary(Form::Remainder, any(Type::UInt, depth, uniform), constant(Type::UInt, end)));
}

Expression Expressions::index(unsigned size, int depth, bool uniform) {
  if (dice_.percent(25)) {
    // Runs of neighbours, which the engines move as vectors.
    const Type type = dice_.pick({Type::UInt, Type::ULong});
    return binary(Form::Remainder, affine(type, uniform), constant(type, size));
  }
  if (!scope_.strays || dice_.percent(30)) return bounded(word_type(), size, depth, uniform);
  // As an int or uint: a wider index could wrap around the address space.
  const Type type = dice_.pick({Type::Int, Type::UInt});
  if (dice_.percent(50)) return affine(type, uniform);
  return {Form::Subtract, type, {bounded(type, size + 1, depth, uniform), constant(type, dice_.below(2))}};
}

Expression Expressions::pointer(int depth) {
  if (depth > 0 && dice_.percent(30))
    return {Form::Conditional, Type::Pointer, {condition(depth - 1), pointer(depth - 1), pointer(depth - 1)}};
  const unsigned index = dice_.below(scope_.variables.size());
  if (scope_.variables[index].type == Type::Pointer) return variable(index);
  if (!scope_.is_kernel) return dice_.percent(70) ? variable(kHelperParameters - 1) : address(Array::Row);
  return address(
      dice_.pick({Array::Row, Array::Private, kernel_.uses_groups ? Array::Scratch : Array::Private}));
}

std::vector<Expression> Expressions::own_slot(Type type, int depth) {
  const unsigned count = kSlots * 32 / bit_width(type);
  if (scope_.is_kernel && dice_.percent(30))
    return {address(Array::Private), index(count, depth, dice_.percent(40))};
  if (type == Type::UInt && dice_.percent(35))
    return {address(Array::Column),
            binary(Form::Multiply, bounded(Type::UInt, kSlots, depth, dice_.percent(70)),
                   {Form::ItemCount, Type::UInt})};
  return {pointer(0), bounded(Type::Int, count, depth, dice_.percent(40))};
}

Expression Expressions::load(int depth, bool uniform) {
  const Type type = element_type();
  if (!uniform && dice_.percent(35)) return {Form::Load, type, own_slot(type, depth)};
  if (dice_.percent(15))
    return {Form::LoadFour, Type::UInt, {address(Array::Input), index(kInputSize / 4, depth, uniform)}};
  if (dice_.percent(15))
    return {Form::Load, Type::UInt, {address(Array::Table), index(kSlots, depth, uniform)}};
  if (kernel_.uses_groups && dice_.percent(50))
    return {Form::Load,
            Type::UInt,
            {address(Array::Tile), index(kernel_.local[0] * kernel_.local[1], depth, uniform)}};
  return {
      Form::Load, type, {address(Array::Input), index(kInputSize * 32 / bit_width(type), depth, uniform)}};
}

Expression Expressions::integer_operation(Type type, int depth, bool uniform) {
  using enum Form;
  if (dice_.percent(8))
    return {dice_.pick({Negate, Complement, LeadingZeros, PopCount}), type, {any(type, depth, uniform)}};
  if (dice_.percent(12)) {
    Expression divisor = dice_.percent(60)
                             ? constant(type, dice_.pick({1, 2, 3, 4, 7, 16, 32, 100, -2, -5}))
                             : binary(Add, bounded(type, 64, depth, uniform), constant(type, 1));
    return {dice_.pick({Divide, Remainder}), type, {any(type, depth, uniform), std::move(divisor)}};
  }
  const Form form = dice_.pick({Add, Add, Add, Subtract, Subtract, Multiply, Multiply, And, Or, Xor, Xor,
                                ShiftLeft, ShiftRight, Rotate, Min, Max});
  return {
      form, type, {any(type, depth, uniform), dice_.percent(35) ? literal(type) : any(type, depth, uniform)}};
}

Expression Expressions::float_operation(Type type, int depth, bool uniform) {
  using enum Form;
  const auto operand = [&] { return any(type, depth, uniform); };
  if (dice_.percent(20)) return {dice_.pick({Negate, Absolute, Floor, SquareRoot}), type, {operand()}};
  if (dice_.percent(15)) return {Fma, type, {operand(), operand(), operand()}};
  return {dice_.pick({Add, Subtract, Multiply, Divide}), type, {operand(), operand()}};
}

Expression Expressions::subgroup_operation(int depth) {
  using enum Form;
  if (dice_.percent(55))
    return {Ballot, Type::UInt, {dice_.percent(60) ? constant(Type::Int, 1) : condition(depth)}};
  const Type type = word_type();
  if (dice_.percent(25)) {
    const Expression value = any(type, depth);
    const bool from_one_lane = dice_.percent(30);
    return {Shuffle, type, {value, bounded(Type::UInt, dice_.pick({2, 8, 32, 128}), depth, from_one_lane)}};
  }
  return {dice_.pick({BroadcastFirst, ReduceAdd, ReduceMax, InclusiveXor, ExclusiveAdd}),
          type,
          {any(type, depth)}};
}

Expression Expressions::call(unsigned helper, int depth) {
  const Function& callee = kernel_.functions[helper];
  Expression e{Form::Call, callee.result, {}, helper};
  for (unsigned i = 0; i < callee.parameters; ++i)
    e.operands.push_back(any(callee.variables[i], depth, dice_.percent(30)));
  return e;
}

Expression Expressions::unmarked(Type type, int depth, bool uniform) {
  if (!uniform && kernel_.uses_subgroups && dice_.percent(depth < 0 ? 0 : 14))
    return convert(type, subgroup_operation(depth - 1));
  if (depth <= 0 || dice_.percent(10)) return leaf(type, uniform);
  uniform |= dice_.percent(8);
  if (!uniform && !scope_.helpers.empty() && dice_.percent(5)) {
    const unsigned helper = dice_.below(scope_.helpers.size());
    if (!scope_.helpers[helper].writes_memory) return convert(type, call(helper, depth - 1));
  }
  if (dice_.percent(15)) return convert(type, load(depth - 1, uniform));
  if (dice_.percent(10)) return convert(type, affine(word_type(), uniform));
  if (dice_.percent(10)) return convert(type, any(any_type(), depth - 1, uniform));
  if (dice_.percent(4)) return convert(type, condition(depth - 1, uniform));
  if (dice_.percent(10))
    return {Form::Conditional,
            type,
            {condition(depth - 1, uniform), any(type, depth - 1, uniform), any(type, depth - 1, uniform)}};
  if (is_float(type)) return float_operation(type, depth - 1, uniform);
  return convert(type, integer_operation(type < Type::Int ? Type::Int : type, depth - 1, uniform));
}

Expression Expressions::any(Type type, int depth, bool uniform) {
  if (type == Type::Pointer) return pointer(depth);
  Expression e = unmarked(type, depth, uniform);
  e.is_arbitrary = true;
  return e;
}

Expression Expressions::condition(int depth, bool uniform) {
  using enum Form;
  if (depth > 0 && dice_.percent(25))
    return {dice_.pick({LogicalAnd, LogicalOr}),
            Type::Int,
            {condition(depth - 1, uniform), condition(depth - 1, uniform)},
            0,
            true};
  if (depth > 0 && dice_.percent(5)) return {Not, Type::Int, {condition(depth - 1, uniform)}, 0, true};
  if (!uniform && kernel_.uses_subgroups && dice_.percent(8))
    return dice_.percent(40) ? Expression{Elect, Type::Int}
                             : Expression{Any, Type::Int, {condition(depth - 1)}, 0, true};
  const Form form = dice_.pick({Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual});
  // Two arbitrary values seldom compare both ways, so most conditions are between small ones.
  const Type type = word_type();
  if (dice_.percent(55)) {
    const unsigned end = dice_.pick({2, 3, 4, 8});
    return {form, Type::Int, {bounded(type, end, depth, uniform), constant(type, dice_.below(end))}, 0, true};
  }
  if (dice_.percent(50))
    return {form,
            Type::Int,
            {affine(type, uniform), dice_.percent(50) ? constant(type, dice_.below(70)) : leaf(type, true)},
            0,
            true};
  const Type compared = any_type();
  return {form, Type::Int, {any(compared, depth, uniform), any(compared, depth, uniform)}, 0, true};
}

}  // namespace lockstep::random_kernels
