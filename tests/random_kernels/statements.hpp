#pragma once

#include <optional>

#include "tests/random_kernels/expressions.hpp"

namespace lockstep::random_kernels {

/// How deep the expressions of a statement are.
inline constexpr int kDepth = 2;

/// Whether a break, continue or return may stand here. It must be uniform if it could skip a barrier.
enum class Leave { Never, IfUniform, Always };

/// Where in a function's control flow a statement is to stand.
struct Flow {
  /// All the work-items that have not left the kernel come here together.
  bool is_uniform = false;
  Leave may_break = Leave::Never;
  Leave may_continue = Leave::Never;
  Leave may_return = Leave::Always;
  /// In a loop that has no condition, what must hold for it to go round again.
  std::optional<Expression> continue_guard;
  int nesting = 0;
  int loops = 0;

  bool allows(Leave leave) const {
    return leave == Leave::Always || (leave == Leave::IfUniform && is_uniform);
  }

  Flow inside(bool stays_uniform) const {
    Flow inner = *this;
    inner.is_uniform &= stays_uniform;
    ++inner.nesting;
    return inner;
  }
};

/// Makes the random statements of a function. Each loop adds its counter to the scope.
class Statements {
 public:
  Statements(Dice& dice, const Kernel& kernel, Scope& scope)
      : dice_(dice), kernel_(kernel), scope_(scope), make_(dice, kernel, scope) {}

  /// Adds about this many statements, counting nested ones.
  void fill(Block& body, int statements, const Flow& flow);
  /// Mixes a value into the output, or in a function that may not write, into its first variable.
  Statement observe(Expression value);

 private:
  Statement observe_something();
  Statement assignment(const Flow& flow);
  std::optional<Statement> call(const Flow& flow);
  Statement barrier();
  Statement memory_write();
  void maybe_leave(Block& block, const Flow& flow, unsigned chance);
  Block block(const Flow& flow, unsigned chance_to_leave);
  Statement if_statement(const Flow& flow);
  Statement switch_statement(const Flow& flow);
  std::vector<Expression> loop_control(unsigned variable, bool uniform);
  Statement loop(const Flow& flow);
  Statement statement(const Flow& flow);

  Dice& dice_;
  const Kernel& kernel_;
  Scope& scope_;
  Expressions make_;
  int budget_ = 0;  // Statements to go before the function stops growing.
};

}  // namespace lockstep::random_kernels
