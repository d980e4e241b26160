// The argument is split into an integer n, which becomes the result's exponent, and a small rest.

#pragma once

#include "common.h"

/// Leaves n + 2 BIAS in the low bits, as scale() wants it.
#define EXPONENT_ROUNDER (ROUNDER + 2 * BIAS)
/// 2 to this power overflows, and its inverse rounds to zero.
#define EXP2_LIMIT ((real)(BIAS + FRACTION_BITS + 2))
#define EXP_LIMIT (EXP2_LIMIT / LOG2_E)

static real limit_to(real x, real limit) { return at_least(at_most(x, limit), -limit); }

/// x 2^n for `rounded` = n + EXPONENT_ROUNDER. In two steps, so that it can overflow or become denormal.
static real scale(real x, real rounded) {
  const word first = as_word(rounded) >> 1;
  const word second = as_word(rounded) - first;
  return x * as_real(first << FRACTION_BITS) * as_real(second << FRACTION_BITS);
}

real BUILTIN(exp2)(real x) {
  x = limit_to(x, EXP2_LIMIT);
  const real rounded = x + EXPONENT_ROUNDER;
  const real r = x - (rounded - EXPONENT_ROUNDER);
  return scale(fma(EXP2_POLYNOMIAL(r), r, 1), rounded);
}

real BUILTIN(exp)(real x) {
  x = limit_to(x, EXP_LIMIT);
  const real rounded = fma(x, LOG2_E, EXPONENT_ROUNDER);
  const real r = fma(x, LOG2_E_ERROR, fma(x, LOG2_E, EXPONENT_ROUNDER - rounded));
  return scale(fma(EXP2_POLYNOMIAL(r), r, 1), rounded);
}

/// e^r for |r| <= ln(2) / 2, to less than one ULP.
static real exp_of_small(real r) { return fma(fma(EXPM1_POLYNOMIAL(r), r, 1), r, 1); }

/// e^x 2^doublings, to less than one ULP.
static real exp_of_pair(pair x, real doublings) {
  const real hi = limit_to(x.hi, EXP_LIMIT);
  const real lo = hi == x.hi ? x.lo : 0;
  const real rounded = fma(hi, LOG2_E, EXPONENT_ROUNDER + doublings);
  const real n = rounded - (EXPONENT_ROUNDER + doublings);
  const real r = fma(n, -LN2_HI, hi) + fma(n, -LN2_LO, lo);
  return scale(exp_of_small(r), rounded);
}

real BUILTIN(exp10)(real x) {
  pair exponent = multiply(x, M_LN10);
  exponent.lo = fma(x, BY_TYPE(-0x1.12aabap-25, -0x1.f48ad494ea3e9p-53), exponent.lo);
  return exp_of_pair(exponent, 0);
}

/// e^x - 1 for |x| < 40. The rest loses accuracy as |x| grows, which tanh and erf flatten away.
static real expm1_of_modest(real x) {
  const real rounded = fma(x, LOG2_E, ROUNDER + BIAS);
  const real r = fma(rounded - (ROUNDER + BIAS), -M_LN2, x);
  const real power = as_real(as_word(rounded) << FRACTION_BITS);
  return fma(fma(EXPM1_POLYNOMIAL(r), r * r, r), power, power - 1);
}

real BUILTIN(expm1)(real x) {
  const real limited = at_least(at_most(x, (BIAS + 1.25f) / LOG2_E), -40);
  // Works on half of the result, since 2^n itself may overflow.
  const real rounded = fma(limited, LOG2_E, ROUNDER + BIAS - 1);
  const real n = rounded - (ROUNDER + BIAS - 1);
  const real r = fma(n, -LN2_LO, fma(n, -LN2_HI, limited));
  const real power = as_real(as_word(rounded) << FRACTION_BITS);
  const real result = 2 * fma(fma(EXPM1_POLYNOMIAL(r), r * r, r), power, power - 0.5f);
  return fabs(x) < POWER_OF_TWO(-60) ? x : result;
}
