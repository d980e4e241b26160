#include <algorithm>
#include <span>

#include "tests/random_kernels/numbers.hpp"
#include "tests/random_kernels/work_group.hpp"

// Runs the syntax tree on sets of lanes. Lanes part at a condition and rejoin where the statement ends; those
// that fall into a case run with those that enter there; those that continue rejoin at the end of the
// iteration; those that return rejoin after the call. A whole work-group moves as one set, so a barrier has
// nothing to do.

namespace lockstep::random_kernels {
namespace {

class Runner {
 public:
  Runner(const Kernel& kernel, WorkGroup& group)
      : kernel_(kernel), group_(group), count_(group.lane_count()) {}

  void run() { call(kernel_.functions.back(), {}, ~Lanes() >> (kLargestGroup - count_)); }

 private:
  struct Frame {
    std::vector<Values> variables;
    Values result;
  };

  /// The lanes that have left the innermost loop or switch, and the innermost loop's iteration.
  struct Exits {
    Lanes& broke;
    Lanes& continued;
  };

  template <class Visit>
  void for_each(const Lanes& lanes, Visit visit) const {
    for (unsigned lane = 0; lane < count_; ++lane) {
      if (lanes[lane]) visit(lane);
    }
  }

  template <class Compute>
  Values each(const Lanes& lanes, Compute compute) const {
    Values values(count_);
    for_each(lanes, [&](unsigned lane) { values[lane] = compute(lane); });
    return values;
  }

  void assign(Values& to, const Lanes& lanes, const Values& from) const {
    for_each(lanes, [&](unsigned lane) { to[lane] = from[lane]; });
  }

  Values call(const Function& function, std::vector<Values> arguments, const Lanes& lanes) {
    Frame frame{std::move(arguments), Values(count_)};
    for (const Type type : std::span(function.variables).subspan(function.parameters))
      frame.variables.emplace_back(count_, type == Type::Pointer ? static_cast<uint64_t>(Array::Row) : 0);
    Lanes unused;
    const Lanes fell_off = run(function.body, lanes, frame, {unused, unused});
    assign(frame.result, fell_off, frame.variables[0]);
    return frame.result;
  }

  Lanes where(const Expression& condition, const Lanes& lanes, Frame& frame) {
    const Values values = evaluate(condition, lanes, frame);
    Lanes holds;
    for_each(lanes, [&](unsigned lane) { holds[lane] = values[lane] != 0; });
    return holds;
  }

  std::vector<Values> evaluate(const std::vector<Expression>& expressions, const Lanes& lanes, Frame& frame) {
    std::vector<Values> values;
    values.reserve(expressions.size());
    for (const Expression& expression : expressions) values.push_back(evaluate(expression, lanes, frame));
    return values;
  }

  Values evaluate(const Expression& e, const Lanes& lanes, Frame& frame) {
    if (e.form == Form::Variable) return frame.variables[e.number];
    if (e.form == Form::LogicalAnd || e.form == Form::LogicalOr) {
      const Lanes first = where(e.operands[0], lanes, frame);
      const Lanes holds = e.form == Form::LogicalAnd ? where(e.operands[1], first, frame)
                                                     : first | where(e.operands[1], lanes & ~first, frame);
      return each(lanes, [&](unsigned lane) { return holds[lane]; });
    }
    if (e.form == Form::Conditional) {
      const Lanes holds = where(e.operands[0], lanes, frame);
      Values values = evaluate(e.operands[2], lanes & ~holds, frame);
      assign(values, holds, evaluate(e.operands[1], holds, frame));
      return values;
    }
    const std::vector<Values> operands = evaluate(e.operands, lanes, frame);
    if (e.form == Form::Call) return call(kernel_.functions[e.number], operands, lanes);
    return each(lanes, [&](unsigned lane) { return group_.in_lane(e, operands, lanes, lane); });
  }

  /// These give the lanes that reach the end.
  Lanes run(const Block& block, Lanes lanes, Frame& frame, Exits exits) {
    for (const Statement& statement : block) {
      if (lanes.any()) lanes = run(statement, lanes, frame, exits);
    }
    return lanes;
  }

  Lanes run(const Statement& s, const Lanes& lanes, Frame& frame, Exits exits) {
    using enum Statement::Kind;
    switch (s.kind) {
      case Assign:
        assign(frame.variables[s.variable], lanes, evaluate(s.expressions[0], lanes, frame));
        return lanes;
      case Store:
      case Atomic: write(s, lanes, frame); return lanes;
      case Barrier: return s.blocks.empty() ? lanes : run(s.blocks[0], lanes, frame, exits);
      case If: {
        const Lanes holds = where(s.expressions[0], lanes, frame);
        const Lanes after_then = run(s.blocks[0], holds, frame, exits);
        return after_then | run(s.blocks[1], lanes & ~holds, frame, exits);
      }
      case Switch: return run_switch(s, lanes, frame, exits);
      case For:
      case While:
      case DoWhile:
      case Forever: return run_loop(s, lanes, frame);
      case Break: exits.broke |= lanes; break;
      case Continue: exits.continued |= lanes; break;
      case Return:
        if (!s.expressions.empty()) assign(frame.result, lanes, evaluate(s.expressions[0], lanes, frame));
        break;
    }
    return {};
  }

  void write(const Statement& s, const Lanes& lanes, Frame& frame) {
    const std::vector<Values> values = evaluate(s.expressions, lanes, frame);
    const Type type = s.expressions[2].type;
    for_each(lanes, [&](unsigned lane) {
      const uint64_t pointer = values[0][lane], index = values[1][lane];
      uint64_t number = values[2][lane];
      if (s.kind == Statement::Kind::Atomic)
        number = apply(s.combine, type, type, group_.load(type, pointer, index, lane), number);
      group_.store(type, pointer, index, lane, number);
    });
  }

  Lanes run_switch(const Statement& s, const Lanes& lanes, Frame& frame, Exits exits) {
    const Values selector = evaluate(s.expressions[0], lanes, frame);
    std::vector<Lanes> entering(s.labels.size() + 1);  // The last have no label.
    for_each(lanes, [&](unsigned lane) {
      auto label = std::ranges::find(s.labels, static_cast<int>(selector[lane]));
      if (label == s.labels.end()) label = std::ranges::find(s.labels, Statement::kDefault);
      entering[label - s.labels.begin()].set(lane);
    });
    Lanes broke;
    Lanes falling;
    for (size_t i = 0; i < s.blocks.size(); ++i)
      falling = run(s.blocks[i], falling | entering[i], frame, {broke, exits.continued});
    return falling | broke | entering.back();
  }

  Lanes run_loop(const Statement& s, Lanes lanes, Frame& frame) {
    using enum Statement::Kind;
    Lanes left;
    Values& counter = frame.variables[s.variable];
    const Type type = s.expressions[0].type;
    const auto step = [&] {
      const Values amount = evaluate(s.expressions[1], lanes, frame);
      for_each(lanes, [&](unsigned lane) { counter[lane] = wrap(type, counter[lane] + amount[lane]); });
    };
    const auto test = [&] {
      const Lanes staying = where(s.expressions[2], lanes, frame);
      left |= lanes & ~staying;
      lanes = staying;
    };
    assign(counter, lanes, evaluate(s.expressions[0], lanes, frame));
    while (lanes.any()) {
      if (s.kind == For || s.kind == While) test();
      if (s.kind != For) step();
      Lanes continued;
      const Lanes finished = run(s.blocks[0], lanes, frame, {left, continued});
      lanes = continued;
      (s.kind == Forever ? left : lanes) |= finished;
      if (s.kind == For) step();
      if (s.kind == DoWhile) test();
    }
    return left;
  }

  const Kernel& kernel_;
  WorkGroup& group_;
  unsigned count_;
};

}  // namespace

Output run_model(const Kernel& kernel, unsigned subgroup_size) {
  Output output(kernel);
  for (unsigned y = 0; y * kernel.local[1] < kernel.global[1]; ++y) {
    for (unsigned x = 0; x * kernel.local[0] < kernel.global[0]; ++x) {
      WorkGroup group(kernel, subgroup_size, {x, y}, output);
      Runner(kernel, group).run();
    }
  }
  return output;
}

}  // namespace lockstep::random_kernels
