// The type `real`, and what is known about its bits.

#pragma once

#include "polynomials.h"

// The error bounds depend on which operations fuse.
#pragma OPENCL FP_CONTRACT OFF

#if BITS == 32
#define REAL float
#define BY_TYPE(for_float, for_double) ((float)(for_float))
#define FRACTION_BITS 23
#define BIAS 127
typedef uint word;
typedef int signed_word;
#else
#define REAL double
#define BY_TYPE(for_float, for_double) ((double)(for_double))
#define FRACTION_BITS 52
#define BIAS 1023
typedef ulong word;
typedef long signed_word;
#endif

/// The name by which the loader calls a function.
#define BUILTIN(name) JOIN(lockstep_##name##_f, BITS)

typedef REAL real;
/// A number held to twice the precision, as the sum of its .hi and .lo.
typedef JOIN(REAL, 2) pair;
#define PAIR(hi, lo) ((pair)((real)(lo), (real)(hi)))

#define as_real(bits) __builtin_astype((word)(bits), real)
#define as_word(x) __builtin_astype((real)(x), word)
// Lets constants of any type be operands.
#define fma(a, b, c) fma((real)(a), (real)(b), (real)(c))

#define SIGN_MASK ((word)1 << (BITS - 1))
#define FRACTION_MASK (((word)1 << FRACTION_BITS) - 1)
#define POWER_OF_TWO(n) as_real((word)((n) + BIAS) << FRACTION_BITS)
#define SMALLEST_NORMAL POWER_OF_TWO(1 - BIAS)
/// Adding this rounds a number of modest size to an integer, which is then in the sum's low bits.
#define ROUNDER BY_TYPE(0x1.8p23, 0x1.8p52)

#define PI ((real)M_PI)
#define PI_ERROR BY_TYPE(-0x1.777a5cp-24, 0x1.1a62633145c07p-53)
#define LOG2_E ((real)M_LOG2E)
#define LOG2_E_ERROR BY_TYPE(0x1.4ae0cp-26, 0x1.777d0ffda0d24p-56)
/// The high part is short enough for its product with any exponent to be exact.
#define LN2_HI BY_TYPE(0x1.62e4p-1, 0x1.62e42fefa38p-1)
#define LN2_LO BY_TYPE(0x1.7f7d1cp-20, 0x1.ef35793c7673p-45)

// Unlike fmin and fmax, these keep a NaN in x, and are one host instruction.
static real at_most(real x, real limit) { return limit < x ? limit : x; }
static real at_least(real x, real limit) { return limit > x ? limit : x; }

/// Negates x if `bits` has its top bit set.
static real flip_sign(real x, word bits) { return as_real(as_word(x) ^ (bits & SIGN_MASK)); }

/// Whether x is finite and at least the positive number `lowest`, in one comparison.
static bool is_finite_from(real x, real lowest) {
  return as_word(x) - as_word(lowest) < as_word(INFINITY) - as_word(lowest);
}

static bool is_whole(real x) { return rint(x) == x; }
static bool is_odd(real x) { return is_whole(x) && fabs(x) >= 1 && !is_whole(x / 2); }

/// The exact product.
static pair multiply(real a, real b) {
  const real hi = a * b;
  return PAIR(hi, fma(a, b, -hi));
}
