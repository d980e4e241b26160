#pragma once

#include "exponential.h"
#include "logarithm.h"

/// |x|^y for finite y and finite x other than zero.
static real magnitude_power(real x, real y) {
  const pair logarithm = log_as_pair(fabs(x));
  pair exponent = multiply(logarithm.hi, y);
  exponent.lo = fma(logarithm.lo, y, exponent.lo);
  return exp_of_pair(exponent, 0);
}

/// The same for an exponent that a `real` cannot hold.
static real magnitude_power_of_pair(real x, pair y) {
  const pair logarithm = log_as_pair(fabs(x));
  pair exponent = multiply(logarithm.hi, y.hi);
  exponent.lo = fma(logarithm.hi, y.lo, fma(logarithm.lo, y.hi, exponent.lo));
  return exp_of_pair(exponent, 0);
}

static bool is_positive_finite(real x) { return is_finite_from(x, as_real(1)); }

/// Mends |x|^y where either is infinite or NaN, or x is zero.
static real with_limits(real magnitude, real x, real y) {
  const real limit = (fabs(x) > 1) == (y > 0) ? INFINITY : 0;
  magnitude = is_positive_finite(fabs(x)) && fabs(y) < INFINITY ? magnitude : limit;
  return x == x && y == y ? magnitude : NAN;
}

/// Small exponents are mostly constants, and then a few multiplications are all that remains. Up to here
/// their rounding errors stay within the bound.
#define LARGEST_SMALL_EXPONENT 15

static real small_power(real x, int n) {
  const real x2 = x * x;
  const real x4 = x2 * x2;
  real result = (n & 1) != 0 ? x : 1;
  result = (n & 2) != 0 ? result * x2 : result;
  result = (n & 4) != 0 ? result * x4 : result;
  return (n & 8) != 0 ? result * (x4 * x4) : result;
}

real BUILTIN(unusual_pow)(real x, real y) {
  real result = with_limits(magnitude_power(x, y), x, y);
  result = is_odd(y) ? copysign(result, x) : result;
  result = is_positive_finite(-x) && !is_whole(y) ? NAN : result;
  return x == 1 || (x == -1 && fabs(y) == INFINITY) ? 1 : result;
}

/// Beyond 2 to this power, a double needs a more precise logarithm.
#define MODEST_EXPONENT BY_TYPE(INFINITY, 128)

real BUILTIN(usual_pow)(real x, real y) {
  const pair logarithm = log2_as_pair(x);
  const real exponent = y * (logarithm.hi + logarithm.lo);
  const real rounded = (BITS == 32 ? limit_to(exponent, EXP2_LIMIT) : exponent) + EXPONENT_ROUNDER;
  const real r = fma(y, logarithm.lo, fma(y, logarithm.hi, EXPONENT_ROUNDER - rounded)) * (real)M_LN2;
  real result = scale(exp_of_small(BITS == 32 ? limit_to(r, 1) : r), rounded);
  if (!is_finite_from(x, SMALLEST_NORMAL) || !(fabs(exponent) < MODEST_EXPONENT)) {
    result = 0;
    if (as_word(x) != 0 || !(y > 0)) result = BUILTIN(unusual_pow)(x, y);
  }
  return result;
}

static real power(real x, real y) {
  if (y == 0.5f || y == rint(at_least(at_most(y, LARGEST_SMALL_EXPONENT), 0))) {
    const real root = x == -INFINITY ? INFINITY : fabs(sqrt(x));
    return y == 0.5f ? root : small_power(x, y);
  }
  return BUILTIN(usual_pow)(x, y);
}

static real whole_power(real x, int n) {
  if ((uint)n <= LARGEST_SMALL_EXPONENT) return small_power(x, n);
  const real y = n;
  const real y_error = (n & 0xFF) - (y - (n & ~0xFF));
  const real magnitude = with_limits(magnitude_power_of_pair(x, PAIR(y, y_error)), x, y);
  return flip_sign(magnitude, as_word(x) & ((word)n << (BITS - 1)));
}

// The shortcut's branch is kept out of the exported functions, where it would mark the rest as rare.
real BUILTIN(pow)(real x, real y) { return power(x, y); }
real BUILTIN(pown)(real x, int n) { return whole_power(x, n); }

real BUILTIN(powr)(real x, real y) {
  const real result = BUILTIN(usual_pow)(fabs(x), y);
  const bool is_undefined = x < 0 || (y == 0 && !is_positive_finite(x)) || (x == 1 && !(fabs(y) < INFINITY));
  return is_undefined ? NAN : result;
}

real BUILTIN(rootn)(real x, int n) {
  const real y = 1 / (real)n;
  const real magnitude = with_limits(magnitude_power_of_pair(x, PAIR(y, fma(-y, n, 1) * y)), x, y);
  const real even_root = x < 0 || n == 0 ? NAN : magnitude;
  return (n & 1) != 0 ? copysign(magnitude, x) : even_root;
}

#if BITS == 64
/// Hosts take the root of a float several times faster. One step of third order triples its bits.
double BUILTIN(rsqrt)(double x) {
  const double estimate = rsqrt((float)x);
  const double e = fma(-x, estimate * estimate, 1);
  double result = fma(estimate * e, fma(e, 0.375, 0.5), estimate);
  if (!(fabs(e) < 0x1p-20)) result = 1 / sqrt(x);
  return result;
}
#endif

/// Takes an estimate of a^(-1/3) to four times as many bits, by the series of (1 - e)^(-1/3).
static real refine_inverse_cbrt(real a, real r) {
  const real e = fma(-a * r, r * r, 1);
  return fma(r * e, HORNER(e, 1.0 / 3, 2.0 / 9, 14.0 / 81), r);
}

real BUILTIN(cbrt)(real x) {
  const bool is_tiny = fabs(x) < POWER_OF_TWO(-60);
  const real a = is_tiny ? fabs(x) * POWER_OF_TWO(90) : fabs(x);
  // A number's bits are nearly its logarithm, so minus a third of them is within 4% of a^(-1/3).
  const word third = (as_word(a) >> BITS / 2) * (~(word)0 / 3 >> BITS / 2);
  real r = refine_inverse_cbrt(a, as_real(as_word(BY_TYPE(0x1.46p42, 0x1.eep340)) - third));
  if (BITS == 64) r = refine_inverse_cbrt(a, r);
  real root = a * r * r;
  root = fma(fma(-root * root, root, a), r * r * (real)(1.0 / 3), root);
  root = is_tiny ? root * POWER_OF_TWO(-30) : root;
  return is_positive_finite(a) ? copysign(root, x) : x;
}

real BUILTIN(hypot)(real x, real y) {
  // Divides by a power of two near the larger operand, so that the squares neither overflow nor vanish.
  const word larger = max(as_word(fabs(x)), as_word(fabs(y)));
  const word unit = clamp(larger & ~FRACTION_MASK, as_word(SMALLEST_NORMAL), as_word(1 / SMALLEST_NORMAL));
  const real inverse = as_real(2 * as_word(1) - unit);
  const real a = x * inverse;
  const real b = y * inverse;
  const real result = sqrt(fma(a, a, b * b)) * as_real(unit);
  return fabs(x) == INFINITY || fabs(y) == INFINITY ? INFINITY : result;
}
