#pragma once

#include "common.h"

/// atan(t) for t in [0, 1], or its complement.
static real octant_angle(real t, bool is_steep) {
  const real z = t * t;
  const real angle = fma(ATAN_POLYNOMIAL(z), z * t, t);
  return is_steep ? PI / 2 - (angle - PI_ERROR / 2) : angle;
}

real BUILTIN(atan)(real x) {
  const real a = fabs(x);
  return copysign(octant_angle(at_most(a, 1) / at_least(a, 1), a > 1), x);
}

real BUILTIN(atan2)(real y, real x) {
  const real rise = fabs(y);
  const real run = fabs(x);
  const bool is_steep = rise > run;
  const real ratio = (is_steep ? run : rise) / (is_steep ? rise : run);
  const real tie = rise == 0 ? 0 : 1;  // Two zeros or two infinities have no ratio.
  const real angle = octant_angle(rise == run ? tie : ratio, is_steep);
  return copysign((signed_word)as_word(x) < 0 ? PI - angle : angle, y);
}

/// asin(a) for a <= 1/2, and acos(a) / 2 = asin(sqrt((1 - a) / 2)) for a > 1/2.
static real reduced_asin(real a) {
  const real complement = fma(a, -0.5f, 0.5f);
  const real root = sqrt(complement);
  const real t = a > 0.5f ? root : a;
  const real z = a > 0.5f ? complement : a * a;
  return fma(ASIN_POLYNOMIAL(z), z * t, t);
}

real BUILTIN(asin)(real x) {
  const real angle = reduced_asin(fabs(x));
  return copysign(fabs(x) > 0.5f ? fma(angle, -2, PI / 2) : angle, x);
}

real BUILTIN(acos)(real x) {
  const real angle = flip_sign(reduced_asin(fabs(x)), as_word(x));
  return fabs(x) > 0.5f ? fma(angle, 2, x < 0 ? PI : 0) : PI / 2 - angle;
}

// Dividing, unlike multiplying by the inverse, makes right angles exact.
real BUILTIN(asinpi)(real x) { return asin(x) / PI; }
real BUILTIN(acospi)(real x) { return acos(x) / PI; }
real BUILTIN(atanpi)(real x) { return atan(x) / PI; }
real BUILTIN(atan2pi)(real y, real x) { return atan2(y, x) / PI; }
