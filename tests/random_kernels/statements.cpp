#include "tests/random_kernels/statements.hpp"

namespace lockstep::random_kernels {
namespace {

using Kind = Statement::Kind;

constexpr int kDeepestNesting = 4;
constexpr int kDeepestLoops = 3;

Statement guarded_continue(const Flow& flow) {
  if (!flow.continue_guard) return {Kind::Continue};
  return {Kind::If, {*flow.continue_guard}, {{{Kind::Continue}}, {}}};
}

}  // namespace

void Statements::fill(Block& body, int statements, const Flow& flow) {
  for (budget_ = statements; budget_ > 0;) body.push_back(statement(flow));
}

Statement Statements::observe(Expression value) {
  const auto mixed = [&](const Expression& old) {
    return binary(Form::Add, binary(Form::Multiply, digest(old), constant(Type::UInt, 31)), digest(value));
  };
  if (!scope_.may_write) return {Kind::Assign, {convert(scope_.variables[0].type, mixed(make_.variable(0)))}};
  const Expression index = constant(Type::Int, dice_.below(kSlots));
  return {Kind::Store,
          {address(Array::Row), index, mixed({Form::Load, Type::UInt, {address(Array::Row), index}})}};
}

Statement Statements::observe_something() {
  if (kernel_.uses_subgroups && dice_.percent(50))
    return observe({Form::Ballot, Type::UInt, {constant(Type::Int, 1)}});
  return observe(make_.any(make_.any_type(), kDepth));
}

Statement Statements::assignment(const Flow& flow) {
  while (true) {
    const unsigned variable = dice_.below(scope_.variables.size());
    const VariableUse use = scope_.variables[variable];
    if (use.is_counter || (use.is_uniform && !flow.is_uniform)) {
      if (dice_.percent(10)) return observe_something();
      continue;
    }
    Expression value = make_.any(use.type, kDepth, use.is_uniform || dice_.percent(15));
    if (use.type >= Type::Int && use.type != Type::Pointer && dice_.percent(45))
      value = binary(Form::Add, make_.variable(variable), value);
    return {Kind::Assign, {value}, {}, variable};
  }
}

std::optional<Statement> Statements::call(const Flow& flow) {
  const unsigned helper = dice_.below(scope_.helpers.size());
  const unsigned variable = dice_.below(scope_.variables.size());
  const VariableUse use = scope_.variables[variable];
  if ((scope_.helpers[helper].has_barriers && !flow.is_uniform) ||
      (scope_.helpers[helper].writes_memory && !scope_.may_write) || use.is_counter || use.is_uniform ||
      use.type == Type::Pointer)
    return std::nullopt;
  return Statement{Kind::Assign, {convert(use.type, make_.call(helper, 1))}, {}, variable};
}

/// Nothing between the two barriers may read the tile, so the value comes from a variable.
Statement Statements::barrier() {
  const unsigned variable = dice_.below(scope_.variables.size());
  if (dice_.percent(35) || scope_.variables[variable].type == Type::Pointer) return {Kind::Barrier};
  const Expression value = digest(make_.variable(variable));
  Statement write{Kind::Store, {address(Array::Tile), {Form::LocalItem, Type::UInt}, value}};
  if (dice_.percent(25)) {
    write.kind = Kind::Atomic;
    write.expressions[1] = dice_.percent(50)
                               ? constant(Type::UInt, 0)
                               : binary(Form::Remainder, value, {Form::LocalItemCount, Type::UInt});
  }
  return {Kind::Barrier, {}, {{write}}};
}

Statement Statements::memory_write() {
  if (dice_.percent(20)) {
    const unsigned counter = dice_.below(kAtomics.size());
    return {Kind::Atomic,
            {address(Array::Counters), constant(Type::Int, counter), make_.any(Type::UInt, kDepth)},
            {},
            0,
            kAtomics[counter]};
  }
  const Type type = make_.element_type();
  Statement store{Kind::Store, make_.own_slot(type, 1)};
  store.expressions.push_back(make_.any(type, kDepth));
  return store;
}

void Statements::maybe_leave(Block& block, const Flow& flow, unsigned chance) {
  if (!dice_.percent(chance)) return;
  if (flow.allows(flow.may_break) && dice_.percent(45)) {
    block.push_back({Kind::Break});
  } else if (flow.allows(flow.may_continue) && dice_.percent(60)) {
    block.push_back(guarded_continue(flow));
  } else if (flow.allows(flow.may_return) && dice_.percent(scope_.is_kernel ? 35 : 80)) {
    block.push_back({Kind::Return});
    if (!scope_.is_kernel) block.back().expressions.push_back(make_.any(scope_.variables[0].type, kDepth));
  }
}

Block Statements::block(const Flow& flow, unsigned chance_to_leave) {
  Block block;
  for (unsigned count = 1 + dice_.below(3); count > 0; --count) block.push_back(statement(flow));
  maybe_leave(block, flow, chance_to_leave);
  return block;
}

Statement Statements::if_statement(const Flow& flow) {
  const bool uniform = dice_.percent(flow.is_uniform ? 40 : 20);
  const Flow inner = flow.inside(uniform);
  return {Kind::If,
          {make_.condition(1, uniform)},
          {block(inner, 50), dice_.percent(40) ? block(inner, 15) : Block{}}};
}

Statement Statements::switch_statement(const Flow& flow) {
  const bool uniform = dice_.percent(25);
  Flow inner = flow.inside(uniform);
  inner.may_break = inner.is_uniform ? Leave::IfUniform : Leave::Always;
  Statement s{Kind::Switch, {make_.bounded(Type::Int, dice_.pick({4, 5}), 1, uniform)}};
  std::vector<int> unused = {0, 1, 2, 3, Statement::kDefault};
  for (unsigned count = 2 + dice_.below(3); count > 0; --count) {
    s.labels.push_back(unused[dice_.below(unused.size())]);
    std::erase(unused, s.labels.back());
    s.blocks.push_back(dice_.percent(15) ? Block{} : block(inner, 15));
    if (dice_.percent(40)) s.blocks.back().push_back({Kind::Break});
  }
  return s;
}

/// The start, step and condition of a loop that makes only a few trips.
std::vector<Expression> Statements::loop_control(unsigned variable, bool uniform) {
  const Expression counter = make_.variable(variable);
  const Type type = counter.type;
  const auto few = [&] {
    return dice_.percent(40) ? constant(type, 1 + dice_.below(5))
                             : make_.bounded(type, dice_.pick({4, 6}), 1, uniform);
  };
  if (!uniform && dice_.percent(20)) {
    scope_.variables[variable].is_uniform = false;
    const Expression stride =
        convert(type, {kernel_.uses_groups ? Form::LocalItemCount : Form::ItemCount, Type::UInt});
    const Expression end =
        binary(Form::Add, binary(Form::Multiply, stride, constant(type, 2)), make_.bounded(type, 4, 0, true));
    return {convert(type, {kernel_.uses_groups ? Form::LocalItem : Form::Item, Type::UInt}), stride,
            binary(Form::Less, counter, end)};
  }
  if (is_signed(type) && dice_.percent(20)) {
    // The start may not read what the counter was left with, which can differ between work-items.
    scope_.variables[variable].is_uniform = false;
    const Expression start = few();
    scope_.variables[variable].is_uniform = uniform;
    return {start, constant(type, -1),
            binary(dice_.pick({Form::Greater, Form::GreaterOrEqual}), counter, constant(type, 0))};
  }
  return {constant(type, dice_.below(2)),
          constant(type, dice_.pick({1, 1, 2})),
          {dice_.pick({Form::Less, Form::LessOrEqual}), Type::Int, {counter, few()}}};
}

Statement Statements::loop(const Flow& flow) {
  const bool uniform = dice_.percent(flow.is_uniform ? 50 : 30);
  Flow inner = flow.inside(uniform && dice_.percent(kernel_.uses_groups ? 75 : 25));
  inner.may_break = inner.may_continue = inner.is_uniform ? Leave::IfUniform : Leave::Always;
  ++inner.loops;
  const unsigned variable = scope_.variables.size();
  scope_.variables.push_back({make_.word_type(), true, true});
  Statement s{dice_.pick({Kind::For, Kind::For, Kind::While, Kind::DoWhile, Kind::Forever, Kind::Forever}),
              loop_control(variable, uniform),
              {},
              variable};
  Expression& condition = s.expressions[2];
  if (dice_.percent(25)) condition = binary(Form::LogicalAnd, condition, make_.condition(1, uniform));
  inner.continue_guard = s.kind == Kind::Forever ? std::optional(condition) : std::nullopt;

  Block& body = s.blocks.emplace_back(block(inner, 3));
  if (s.kind == Kind::Forever) {
    body.push_back(guarded_continue(inner));
    body.push_back(observe_something());
  }
  // Lanes may have left with different counts.
  scope_.variables[variable].is_uniform = false;
  return s;
}

Statement Statements::statement(const Flow& flow) {
  if (--budget_ > 0 && flow.nesting < kDeepestNesting) {
    if (flow.loops < kDeepestLoops && dice_.percent(flow.nesting == 0 ? 30 : 15)) return loop(flow);
    if (dice_.percent(flow.nesting == 1 ? 45 : 25)) return if_statement(flow);
    if (dice_.percent(10)) return switch_statement(flow);
  }
  if (kernel_.uses_groups && flow.is_uniform && dice_.percent(30)) return barrier();
  if (!scope_.helpers.empty() && dice_.percent(25)) {
    if (std::optional<Statement> s = call(flow)) return *s;
  }
  if (scope_.may_write && dice_.percent(20)) return memory_write();
  return dice_.percent(40) ? observe_something() : assignment(flow);
}

}  // namespace lockstep::random_kernels
