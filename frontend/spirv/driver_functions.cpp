#include "frontend/spirv/driver_functions.hpp"

#include "frontend/spirv/bits.hpp"

namespace lockstep::frontend::spirv {
namespace {

using enum isa::Type;

/// Takes the expression, the file, the line, the function, the global id and the local id.
bool is_assertion_handler(const isa::Function& function) {
  return function.name == "__devicelib_assert_fail" && function.results.empty() &&
         function.parameters == std::vector{Ptr, Ptr, I32, Ptr, I64, I64, I64, I64, I64, I64};
}

Values report_assertion(Emitter& e) {
  Values operands;
  for (Value parameter = 0; parameter < e.function.parameters.size(); ++parameter)
    operands.push_back(e.resize(bits_of(e, parameter), I64));
  e.emit(Op::Host, I64, std::move(operands), encode(isa::Service::Unreachable));
  return {};
}

/// The body that LLVM's translator writes for this intrinsic gives a wrong flag.
bool is_checked_product(const isa::Function& function) {
  const std::vector<isa::Type>& factors = function.parameters;
  return factors.size() == 2 && factors[0] == factors[1] &&
         function.results == std::vector{factors[0], Bool} && is_integer(factors[0]) &&
         function.name == fmt::format("spirv.llvm_umul_with_overflow_{}", name_of(factors[0]));
}

Values checked_product(Emitter& e) {
  return {e.binary(Op::Mul, 0, 1), e.with_constant(Op::Ne, multiply_high(e, 0, 1, false), 0)};
}

}  // namespace

bool define_driver_function(Unit& unit, const Function& function) {
  isa::Function& target = unit.object.module.functions[unit.function_index(function.id())];
  const auto body = is_assertion_handler(target) ? report_assertion
                    : is_checked_product(target) ? checked_product
                                                 : nullptr;
  if (body == nullptr) return false;
  target.add_block();
  Emitter e(unit, target);
  e.emit(Op::Return, Void, body(e));
  return true;
}

}  // namespace lockstep::frontend::spirv
