#pragma once

#include "tests/random_kernels/dice.hpp"
#include "tests/random_kernels/syntax.hpp"

namespace lockstep::random_kernels {

struct VariableUse {
  Type type;
  bool is_uniform = false;  ///< The same throughout the work-group, wherever a barrier may stand.
  bool is_counter = false;
};

struct Helper {
  bool writes_memory;  ///< So a call must be a statement's only effect.
  bool has_barriers;
};

/// A helper has two numbers and then a pointer as its parameters.
inline constexpr unsigned kHelperParameters = 3;

/// What the code being generated may use.
struct Scope {
  bool has_floats = false;
  bool strays = false;  ///< Some indices may be out of bounds.
  bool is_kernel = false;
  bool may_write = false;
  std::vector<VariableUse> variables;
  std::vector<Helper> helpers;
};

Expression constant(Type type, uint64_t number);
Expression address(Array array);
Expression convert(Type type, Expression e);
Expression binary(Form form, Expression a, Expression b);
/// A uint that depends on every bit of a number.
Expression digest(Expression e);

/// Makes random expressions that have no effects. A `uniform` one is the same throughout the work-group.
class Expressions {
 public:
  Expressions(Dice& dice, const Kernel& kernel, const Scope& scope)
      : dice_(dice), kernel_(kernel), scope_(scope) {}

  Type any_type();
  Type word_type();
  /// For a load or a store.
  Type element_type();
  Expression any(Type type, int depth, bool uniform = false);
  Expression condition(int depth, bool uniform = false);
  /// From 0 to below `end`.
  Expression bounded(Type type, unsigned end, int depth, bool uniform = false);
  Expression variable(unsigned index) const;
  Expression call(unsigned helper, int depth);
  /// A pointer and an index that name a slot of the work-item's own.
  std::vector<Expression> own_slot(Type type, int depth);

 private:
  /// As any(), but not yet marked as arbitrary.
  Expression unmarked(Type type, int depth, bool uniform);
  Expression literal(Type type);
  Expression id(bool uniform);
  Expression leaf(Type type, bool uniform);
  Expression affine(Type type, bool uniform);
  Expression index(unsigned size, int depth, bool uniform);
  Expression pointer(int depth);
  Expression load(int depth, bool uniform);
  Expression integer_operation(Type type, int depth, bool uniform);
  Expression float_operation(Type type, int depth, bool uniform);
  Expression subgroup_operation(int depth);

  Dice& dice_;
  const Kernel& kernel_;
  const Scope& scope_;
};

}  // namespace lockstep::random_kernels
