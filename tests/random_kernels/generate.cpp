#include <utility>

#include "tests/random_kernels/statements.hpp"

// The outline of a random kernel: its launch, and its functions with their variables.

namespace lockstep::random_kernels {
namespace {

using Kind = Statement::Kind;

class Generator {
 public:
  explicit Generator(uint64_t seed)
      : dice_(seed), make_(dice_, kernel_, scope_), statements_(dice_, kernel_, scope_) {}

  Kernel generate() {
    kernel_.uses_subgroups = dice_.percent(65);
    kernel_.uses_groups = dice_.percent(60);
    scope_.has_floats = dice_.percent(40);
    scope_.strays = dice_.percent(30);
    choose_launch();
    for (unsigned count = dice_.below(4); count > 0; --count) add_helper();
    add_kernel();
    return kernel_;
  }

 private:
  void choose_launch() {
    kernel_.local = dice_.pick<Size2>({{1, 1},
                                       {7, 1},
                                       {32, 1},
                                       {48, 1},
                                       {64, 1},
                                       {100, 1},
                                       {128, 1},
                                       {160, 1},
                                       {256, 1},
                                       {8, 8},
                                       {16, 4},
                                       {5, 3},
                                       {32, 5},
                                       {16, 16},
                                       {2, 20}});
    const bool is_flat = kernel_.local[1] == 1;
    kernel_.global = {kernel_.local[0] * (1 + dice_.below(3)),
                      is_flat ? 1 : kernel_.local[1] * (1 + dice_.below(2))};
    if (dice_.percent(15)) kernel_.global[0] += dice_.below(kernel_.local[0]);
    if (dice_.percent(20))
      kernel_.offset = {dice_.pick({1U, 64U, 1000U, 0x7FFF'FFE0U}), is_flat ? 0 : dice_.below(5)};
    kernel_.argument = static_cast<int32_t>(dice_.below(dice_.percent(50) ? 8 : 300)) - 1;
    for (unsigned i = 0; i < kInputSize; ++i)
      kernel_.input.push_back(dice_.percent(50) ? dice_.below(16) : dice_.bits());
  }

  /// Declares the variables after the parameters, and gives them their first values.
  Block start_function() {
    Block body;
    const size_t parameters = scope_.variables.size();
    scope_.variables.push_back({Type::Int, true});
    for (unsigned count = 2 + dice_.below(4); count > 0; --count)
      scope_.variables.push_back({make_.any_type(), dice_.percent(15)});
    if (dice_.percent(25)) scope_.variables.push_back({Type::Pointer});
    for (unsigned variable = parameters; variable < scope_.variables.size(); ++variable) {
      const VariableUse& use = scope_.variables[variable];
      body.push_back({Kind::Assign, {make_.any(use.type, 1, use.is_uniform)}, {}, variable});
    }
    return body;
  }

  void finish_function(Block body, unsigned parameters) {
    Function& function =
        kernel_.functions.emplace_back(Function{{}, parameters, scope_.variables[0].type, std::move(body)});
    for (const VariableUse& use : scope_.variables) function.variables.push_back(use.type);
  }

  void add_helper() {
    const bool has_barriers = kernel_.uses_groups && dice_.percent(20);
    scope_.may_write = has_barriers || dice_.percent(50);
    scope_.variables = {{make_.any_type()}, {make_.any_type()}, {Type::Pointer}};
    Block body = start_function();
    statements_.fill(body, dice_.percent(25) ? 25 : 6,
                     {.is_uniform = has_barriers,
                      .may_return = has_barriers ? Leave::IfUniform : Leave::Always,
                      .loops = 1});
    body.push_back({Kind::Return, {make_.any(scope_.variables[0].type, kDepth)}});
    finish_function(std::move(body), kHelperParameters);
    scope_.helpers.push_back({scope_.may_write, has_barriers});
  }

  void add_kernel() {
    scope_.is_kernel = scope_.may_write = true;
    scope_.variables.clear();
    Block body = start_function();
    statements_.fill(body, 8 + static_cast<int>(dice_.below(25)), {.is_uniform = true});
    for (unsigned variable = 0; variable < scope_.variables.size(); ++variable) {
      if (scope_.variables[variable].type != Type::Pointer)
        body.push_back(statements_.observe(make_.variable(variable)));
    }
    finish_function(std::move(body), 0);
  }

  Dice dice_;
  Kernel kernel_;
  Scope scope_;
  Expressions make_;
  Statements statements_;
};

}  // namespace

Kernel generate(uint64_t seed) { return Generator(seed).generate(); }

}  // namespace lockstep::random_kernels
