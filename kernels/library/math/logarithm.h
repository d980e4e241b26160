// With x = m 2^e and m near 1, ln(m) = 2 atanh(s) for s = (m - 1) / (m + 1).

#pragma once

#include "common.h"

#define SQRT_HALF_BITS as_word(M_SQRT1_2)
/// Added to a number's bits, this carries into the exponent just where the significand passes sqrt(2).
#define CARRY_AT_SQRT_TWO (as_word(1) - SQRT_HALF_BITS)

/// For a positive normal x, gives m - 1 as .x and e as .y, where sqrt(1/2) <= m < sqrt(2). `offset` is
/// ROUNDER plus what the stored exponent exceeds e by.
static pair split_normal(real x, real offset) {
  const word bits = as_word(x) + CARRY_AT_SQRT_TWO;
  const real e = as_real((bits >> FRACTION_BITS) | as_word(ROUNDER)) - offset;
  return (pair)(as_real((bits & FRACTION_MASK) + SQRT_HALF_BITS) - 1, e);
}

/// The same for any positive finite x.
static pair split(real x) {
  const bool is_denormal = x < SMALLEST_NORMAL;
  return split_normal(is_denormal ? x * POWER_OF_TWO(FRACTION_BITS) : x,
                      is_denormal ? ROUNDER + BIAS + FRACTION_BITS : ROUNDER + BIAS);
}

/// ln(1 + f). Since 2 s = f - s f, the rounding error of s touches only the smaller term.
static real log1p_of_small(real f) {
  const real s = f / (f + 2);
  const real z = s * s;
  return fma(s, fma(LOG_POLYNOMIAL(z), z, -f), f);
}

/// The logarithm of x, given its value for a positive finite x.
static real finish_log(real x, real value) {
  const real positive = x < INFINITY ? value : x;
  const real otherwise = x == 0 ? -INFINITY : NAN;
  return x > 0 ? positive : otherwise;
}

/// ln(m) as .x and e as .y. A result that is not finite is carried by e.
static pair log_parts(real x) {
  pair parts = split_normal(x, ROUNDER + BIAS);
  parts.x = log1p_of_small(parts.x);
  if (!is_finite_from(x, SMALLEST_NORMAL)) {
    parts = split(x);
    parts = (pair)(log1p_of_small(parts.x), finish_log(x, parts.y));
  }
  return parts;
}

real BUILTIN(log)(real x) {
  const pair parts = log_parts(x);
  return fma(parts.y, M_LN2, parts.x);
}

real BUILTIN(log2)(real x) {
  const pair parts = log_parts(x);
  return fma(parts.x, LOG2_E, parts.y);
}

real BUILTIN(log10)(real x) {
  // Both parts of log10(2) are positive, so that an infinite e stays infinite.
  const pair parts = log_parts(x);
  const real small = fma(parts.x, M_LOG10E, parts.y * BY_TYPE(0x1.09f7ap-26, 0x1.e623e2566b02ep-55));
  return fma(parts.y, BY_TYPE(0x1.344134p-2, 0x1.34413509f79fep-2), small);
}

real BUILTIN(log1p)(real x) {
  const real sum = x + 1;
  const word e_bits = ((as_word(sum) + CARRY_AT_SQRT_TWO) & ~FRACTION_MASK) - as_word(1);
  // m - 1 = x 2^-e + (2^-e - 1) keeps the bits that the sum has lost. 2^-e itself may be denormal.
  const real f = as_real(as_word(x) - e_bits) + fma(as_real(as_word(4) - e_bits), 0.25f, -1);
  const real e = split_normal(sum, ROUNDER + BIAS).y;
  const real result = finish_log(sum, fma(e, LN2_HI, fma(e, LN2_LO, log1p_of_small(f))));
  return x == 0 ? x : result;
}

#if BITS == 32
/// 2 atanh(s + s_error). A float's exponents are too few to magnify the rounding of the terms after 2 s.
static pair twice_atanh(real s, real s_error) {
  const real z = s * s;
  const real small = fma(LOG_POLYNOMIAL(z), z * s, 2 * s_error);
  const real hi = fma(2, s, small);
  return PAIR(hi, fma(2, s, -hi) + small);
}
#else
/// 2 atanh(s + s_error), as 2 s + 2/3 s^3 + s^5 LOG_TAIL(s^2) with the second term exact too.
static pair twice_atanh(real s, real s_error) {
  const real two_thirds = 2.0 / 3;
  const real two_thirds_error = 0x1.5555555555555p-55;
  const pair square = multiply(s, s);
  const real z = square.hi;
  const pair cube = multiply(z, s);
  const real tail = fma(LOG_TAIL_POLYNOMIAL(z), z, two_thirds_error);
  const real factor = two_thirds + tail;
  const real hi = fma(cube.hi, factor, 2 * s);
  real lo = fma(cube.hi, tail, fma(cube.hi, two_thirds, 2 * s - hi));
  lo = fma(fma(square.lo, s, cube.lo), factor, lo);
  return PAIR(hi, fma(s_error, fma(2, z, 2), lo));
}
#endif

/// f / (f + 2).
static pair atanh_argument(real f) {
  const real inverse = 1 / (f + 2);
  const real s = f * inverse;
  return PAIR(s, inverse * fma(-s, f, fma(-2, s, f)));
}

/// ln(x) for a positive finite x, with enough extra bits that exp() of any multiple is still accurate.
static pair log_as_pair(real x) {
  const pair parts = split(x);
  const real e = parts.y;
  const pair s = atanh_argument(parts.x);
  const pair log_m = twice_atanh(s.hi, s.lo);
  const real total = fma(e, LN2_HI, log_m.hi);
  return PAIR(total, fma(e, LN2_LO, (fma(e, LN2_HI, -total) + log_m.hi) + log_m.lo));
}

/// log2(x) for a positive normal x, with about five extra bits. The low part is up to 1% of the sum.
static pair log2_as_pair(real x) {
  const pair parts = split_normal(x, ROUNDER + BIAS);
  const real e = parts.y;
  const pair s = atanh_argument(parts.x);
  const real z = s.hi * s.hi;
  const real small = fma(fma(LOG_POLYNOMIAL(z), z, 2 * LOG2_E_ERROR / LOG2_E), s.hi, s.lo + s.lo);
  const real total = fma(s.hi, 2 * LOG2_E, e);
  return PAIR(total, fma(small, LOG2_E, fma(s.hi, 2 * LOG2_E, e - total)));
}
