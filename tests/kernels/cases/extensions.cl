//> source only
#include "expect.h"

//> run bit_fields 1 1
//> verdicts -> 1
kernel void bit_fields(global int* verdicts) {
  const uint none = HIDE(uint, 0), four = HIDE(uint, 4);
  EXPECT(bitfield_insert(HIDE(uchar, 0xFF), (uchar)0x12, four, 3) == 0xAF);
  EXPECT(bitfield_insert(HIDE(long, 5), -7L, none, 64) == -7 && bitfield_insert(5, -7, 32, none) == 5);
  EXPECT_ALL(bitfield_insert(HIDE(short3, 0), (short3)(1, 2, -1), 12, four) ==
             (short3)(0x1000, 0x2000, 0xF000));
  EXPECT(bitfield_extract_signed(HIDE(uint, 0xA0), four, four) == -6);
  EXPECT(bitfield_extract_unsigned(HIDE(char, -96), four, four) == 10);
  EXPECT(bitfield_extract_signed(HIDE(int, -1), 32, none) == 0);
  EXPECT_ALL(bitfield_extract_signed(HIDE(ulong2, 1UL << 63, 3), none, 64) == (long2)(LONG_MIN, 3));
  EXPECT(bit_reverse(HIDE(uchar, 3)) == 0xC0 && bit_reverse(HIDE(long, 1)) == LONG_MIN);
  EXPECT_ALL(bit_reverse(HIDE(ushort2, 1, 0x0F00)) == (ushort2)(0x8000, 0x00F0));
}

//> run integer_dot_products 1 1
//> verdicts -> 1
kernel void integer_dot_products(global int* verdicts) {
  const uchar4 u = HIDE(uchar4, 255, 2, 3, 4);
  const char4 s = HIDE(char4, -128, 1, 1, 1);
  EXPECT(dot(u, u) == 65054 && dot(s, s) == 16387 && dot(u, s) == -32631 && dot(s, u) == -32631);
  EXPECT(dot_acc_sat(u, u, 1U) == 65055 && dot_acc_sat(u, u, UINT_MAX - 9) == UINT_MAX);
  EXPECT(dot_acc_sat(s, s, INT_MAX - 9) == INT_MAX && dot_acc_sat(u, s, INT_MIN + 9) == INT_MIN);
  EXPECT(dot_acc_sat(s, u, 1) == -32630);
  EXPECT(dot(HIDE(float4, 2), (float4)3) == 24);
}

#define CHECK_FLOAT_ATOMICS(type, p)                                                                   \
  atomic_store(p, (type)1.5);                                                                          \
  EXPECT(atomic_fetch_add(p, (type)2) == 1.5);                                                         \
  EXPECT(atomic_fetch_sub_explicit(p, (type)4, memory_order_relaxed) == 3.5);                          \
  EXPECT(atomic_fetch_min_explicit(p, (type) - 3, memory_order_acq_rel, memory_scope_device) == -0.5); \
  EXPECT(atomic_fetch_max(p, (type) - 2) == -3 && atomic_fetch_max(p, (type)NAN) == -2);               \
  EXPECT(atomic_fetch_min(p, (type)NAN) == -2 && atomic_exchange(p, (type)NAN) == -2);                 \
  EXPECT(isnan(atomic_fetch_min(p, (type)7)) && atomic_fetch_sub(p, (type)7) == 7);                    \
  EXPECT(!signbit(atomic_load(p)))

//> run float_atomics 4 4
//> verdicts -> 1*4
//> singles -> float 0*4
//> doubles -> double 0*4
kernel void float_atomics(global int* verdicts, global atomic_float* singles, global atomic_double* doubles) {
  local atomic_float local_singles[4];
  local atomic_double local_doubles[4];
  const int i = get_global_id(0);
  CHECK_FLOAT_ATOMICS(float, singles + i);
  CHECK_FLOAT_ATOMICS(float, local_singles + i);
  CHECK_FLOAT_ATOMICS(double, doubles + i);
  CHECK_FLOAT_ATOMICS(double, local_doubles + i);
  atomic_float* generic_single = i % 2 ? (atomic_float*)singles + i : (atomic_float*)local_singles + i;
  CHECK_FLOAT_ATOMICS(float, generic_single);
}
