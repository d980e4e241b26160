#include "expect.h"

//> run integers 3 3
//> verdicts -> 1*3
kernel void integers(global int* verdicts) {
  EXPECT(HIDE(int, -7) / HIDE(int, 2) == -3 && HIDE(int, -7) % HIDE(int, 2) == -1);
  EXPECT(HIDE(uint, -7) / HIDE(uint, 2) == 0x7FFFFFFC && HIDE(uint, -7) % HIDE(uint, 5) == 4);
  EXPECT(HIDE(long, LONG_MIN) / HIDE(long, 3) == -3074457345618258602);
  EXPECT(HIDE(ulong, 0x123456789) * HIDE(ulong, 0x1000) == 0x123456789000);
  EXPECT((char)(HIDE(char, 100) + HIDE(char, 100)) == -56 && (uchar)-HIDE(uchar, 1) == 255);
  EXPECT(HIDE(short, -8) >> HIDE(int, 1) == -4 && HIDE(uint, -8) >> HIDE(int, 33) == 0x7FFFFFFC);
  EXPECT(HIDE(long, 1) << HIDE(int, 104) == 0x10000000000);
  EXPECT((~HIDE(int, 0xF0) & HIDE(int, 0x3C) ^ HIDE(int, 1) | HIDE(int, 0x100)) == 0x10D);
  EXPECT(HIDE(int, -1) < HIDE(int, 1) && HIDE(uint, -1) > HIDE(uint, 1));
  EXPECT(HIDE(long, 2) >= HIDE(long, 2) && HIDE(ulong, 2) <= HIDE(ulong, 2));
}

//> run integer_functions 3 3
//> verdicts -> 1*3
kernel void integer_functions(global int* verdicts) {
  EXPECT(abs(HIDE(char, -128)) == 128 && abs(HIDE(uint, -5)) == -5U);
  EXPECT(clz(HIDE(short, 1)) == 15 && clz(HIDE(long, 0)) == 64);
  EXPECT(ctz(HIDE(uchar, 0)) == 8 && ctz(HIDE(int, 40)) == 3 && popcount(HIDE(char, -2)) == 7);
  EXPECT(rotate(HIDE(uchar, 0x81), HIDE(uchar, 9)) == 3);
  EXPECT(clamp(HIDE(int, -9), -2, 5) == -2 && clamp(HIDE(uint, -9), 2U, 5U) == 5);
  EXPECT(mul_hi(HIDE(char, -128), HIDE(char, 3)) == -2 && mul_hi(HIDE(uint, -1), HIDE(uint, 4)) == 3);
  EXPECT(mul_hi(HIDE(long, LONG_MIN), HIDE(long, 6)) == -3 && mad_hi(HIDE(ulong, -1), 8UL, 1UL) == 8);
  EXPECT(mad24(HIDE(int, -3), 5, 1) == -14 && mul24(HIDE(uint, 4096), 4096U) == 1 << 24);
  EXPECT(upsample(HIDE(char, -1), HIDE(uchar, 2)) == -254 && upsample(HIDE(uint, 1), 2U) == 0x100000002);
  EXPECT(add_sat(HIDE(char, 100), (char)100) == 127 && sub_sat(HIDE(uint, 1), 2U) == 0);
  EXPECT(hadd(HIDE(int, INT_MAX), INT_MAX) == INT_MAX && abs_diff(HIDE(int, -2), INT_MAX) == 0x80000001);
  EXPECT(mad_sat(HIDE(short, 300), (short)300, (short)1) == SHRT_MAX);
  EXPECT(bitselect(HIDE(int, 0xFF00), 0x0F0F, 0x3333) == 0xCF03 && select(1, 2, HIDE(int, 4)) == 2);
}

//> run floats 3 3
//> verdicts -> 1*3
kernel void floats(global int* verdicts) {
  float nan = HIDE(float, NAN), one = HIDE(float, 1), tiny = HIDE(float, 0x1p-149f);
  EXPECT(one / HIDE(float, 3) == 0x1.555556p-2f && HIDE(double, 1) / 3 == 0x1.5555555555555p-2);
  EXPECT(tiny + tiny == 0x1p-148f && signbit(-HIDE(float, 0)));
  EXPECT(!(nan < one) & !(nan >= one) & !(nan == nan) & (nan != nan));
  EXPECT(isunordered(nan, one) && isordered(one, one) && !islessgreater(nan, one) &&
         islessgreater(tiny, one));
  EXPECT(isnan(nan) && isinf(-one / 0) && !isinf(nan) && isfinite(tiny) && !isfinite(nan));
  EXPECT(!isnormal(tiny) && isnormal(-one) && !isnormal(HIDE(double, INFINITY)) &&
         isnormal(HIDE(double, DBL_MIN)));
  EXPECT(fma(HIDE(float, 0x1.000002p0f), 0x1.000002p0f, -0x1.000004p0f) == 0x1p-46f);
  EXPECT(fmin(nan, one) == 1 && fmax(one, nan) == 1 && clamp(one, 2.0f, 3.0f) == 2);
  EXPECT(rint(HIDE(float, 2.5f)) == 2 && round(HIDE(float, 2.5f)) == 3 && trunc(HIDE(double, -2.5)) == -2);
  EXPECT(floor(HIDE(float, -2.5f)) == -3 && ceil(HIDE(double, 2.5)) == 3 && copysign(one, -0.0f) == -1);
  EXPECT(sqrt(HIDE(double, 6.25)) == 2.5 && rsqrt(HIDE(float, 16)) == 0.25f &&
         native_recip(HIDE(float, 4)) == 0.25f);
}

//> run halves 3 3
//> verdicts -> 1*3
kernel void halves(global int* verdicts) {
  half big = HIDE(half, 2048), one = HIDE(half, 1);
  EXPECT(big + one + one == 2048 && big + (one + one) == 2050);
  EXPECT(as_ushort(one / HIDE(half, 3)) == 0x3555 && as_ushort(-one) == 0xBC00 && isinf(big * big));
  EXPECT(one < big && isnormal(one) && !isnormal(HIDE(half, 0x1p-15f)) && signbit(-one));
  // Rounding through float would give 2052.
  EXPECT(fma(HIDE(half, 293), HIDE(half, 7), HIDE(half, -0x1p-24f)) == 2050);
  EXPECT(sqrt(big + big) == 64 && fabs(-big) == big && fmin(one, big) == 1 && exp2(HIDE(half, 3)) == 8);
  half whole;
  EXPECT(modf(HIDE(half, 2.25f), &whole) == 0.25h && whole == 2);
}

//> run conversions 3 3
//> verdicts -> 1*3
kernel void conversions(global int* verdicts) {
  EXPECT((int)HIDE(char, -3) == -3 && (long)HIDE(uchar, 253) == 253 && (short)HIDE(long, 0x18000) == -32768);
  EXPECT(convert_char_sat(HIDE(int, 300)) == 127 && convert_char_sat(HIDE(long, -300)) == -128);
  EXPECT(convert_uchar_sat(HIDE(int, -1)) == 0 && convert_uchar_sat(HIDE(uint, -1)) == 255);
  EXPECT(convert_int_sat(HIDE(uint, -1)) == INT_MAX && convert_ulong_sat(HIDE(char, -1)) == 0);
  EXPECT(convert_long_sat(HIDE(uint, -1)) == UINT_MAX && convert_uint_sat(HIDE(long, 1L << 40)) == UINT_MAX);
  EXPECT((int)HIDE(float, -2.9f) == -2 && (uchar)HIDE(float, 200.5f) == 200 &&
         (ulong)HIDE(double, 0x1p63) == 1UL << 63);
  EXPECT(convert_int_rte(HIDE(float, 2.5f)) == 2 && convert_int_rtp(HIDE(float, 2.1f)) == 3);
  EXPECT(convert_short_rtn(HIDE(double, -2.1)) == -3 && convert_uchar_sat_rte(HIDE(float, 255.5f)) == 255);
  EXPECT(convert_int_sat(HIDE(float, NAN)) == 0 && convert_int_sat(HIDE(float, 1e20f)) == INT_MAX);
  EXPECT(convert_ushort_sat(HIDE(half, -1)) == 0 && (float)HIDE(uint, -1) == 0x1p32f &&
         (float)HIDE(uchar, 255) == 255);
  EXPECT(convert_float_rtz(HIDE(int, 0x1000003)) == 0x1000002 &&
         convert_float_rtp(HIDE(ulong, 0x1000001)) == 0x1000002);
  EXPECT(convert_double_rtn(HIDE(long, -0x20000000000001)) == -0x20000000000002p0);
  EXPECT(convert_float_rtp(HIDE(double, 1 + 0x1p-40)) == 0x1.000002p0f &&
         (float)HIDE(double, 1 + 0x1p-40) == 1);
  EXPECT(convert_half_rtz(HIDE(float, 1e6f)) == 65504 && convert_half_rtp(HIDE(short, 2049)) == 2050);
  EXPECT((half)HIDE(double, 2049 + 0x1p-30) == 2050 && (double)HIDE(half, 0.5f) == 0.5);
}

//> run library 3 3
//> verdicts -> 1*3
//> exponents -> 4*3
kernel void library(global int* verdicts, global int* exponents) {
  EXPECT(fabs(sin(HIDE(float, 1)) - 0.84147098f) < 1e-6f && fabs(exp(HIDE(double, 1)) - M_E) < 1e-15);
  EXPECT(fabs(native_log(HIDE(float, 2)) - M_LN2_F) < 1e-4f && fabs(tgamma(HIDE(double, 5)) - 24) < 1e-12);
  EXPECT(fmod(HIDE(float, 7.5f), 2) == 1.5f && ldexp(HIDE(float, 1), -149) == 0x1p-149f &&
         ilogb(HIDE(double, 9)) == 3);
  EXPECT(frexp(HIDE(float, 12), exponents + get_global_id(0)) == 0.75f);
  int2 quotients;
  EXPECT_ALL((remquo(HIDE(float2, 7, -9), 4, &quotients) == -1) & (quotients == (int2)(2, -2)));
  local float3 wholes[3];
  EXPECT_ALL(fract(HIDE(float3, 1.5f, -0.25f, 3), wholes + get_local_id(0)) == (float3)(0.5f, 0.75f, 0));
  EXPECT_ALL(wholes[get_local_id(0)] == (float3)(1, -1, 3));
  EXPECT_ALL(ldexp(HIDE(float2, 1, 3), 2) == (float2)(4, 12));
  EXPECT_ALL(mix(HIDE(float2, 0, 2), (float2)(4, 4), 0.5f) == (float2)(2, 3));
}

// The JIT divides longs by estimates in double, which are least sure next to a multiple of the divisor.
//> run long_division 4096 64
//> verdicts -> 1*4096
kernel void long_division(global int* verdicts) {
  const ulong i = get_global_id(0);
  const ulong divisor = (i * 0x9E3779B97F4A7C15 | 1UL << 63) >> i % 64;
  const ulong multiple = ULONG_MAX >> i / 64 >> (64 - clz(divisor) - 1) >> 1;
  EXPECT(HIDE(ulong, multiple * divisor) / divisor == multiple);
  EXPECT(HIDE(ulong, multiple * divisor + divisor - 1) / divisor == multiple);
  EXPECT(multiple == 0 || HIDE(ulong, multiple * divisor - 1) % divisor == divisor - 1);
  EXPECT(HIDE(long, -(long)i * 1000000007 - 5) % 1000000007 == -5);
}
