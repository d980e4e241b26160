#include "expect.h"
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

//> run contended 200 50
//> cells = 0 0 0 0 0 0 -1 0 0
//> cells -> 19900 -19900 200 -200 -100 99 0x80000000 0x7FFFFFFF 200
//> unsigned_cells = -1 0
//> unsigned_cells -> 0 -1
//> wide -> 0xC800000000
kernel void contended(global int* cells, global uint* unsigned_cells, global long* wide) {
  int i = get_global_id(0);
  atomic_add(cells, i);
  atomic_sub(cells + 1, i);
  atomic_inc(cells + 2);
  atomic_dec(cells + 3);
  atomic_min(cells + 4, i - 100);
  atomic_max(cells + 5, i - 100);
  atomic_and(cells + 6, ~(1 << i % 31));
  atomic_or(cells + 7, 1 << i % 31);
  atomic_xor(cells + 8, i + 1);
  atomic_min(unsigned_cells, i - 100);
  atomic_max(unsigned_cells + 1, i - 100);
  atom_add(wide, 1L << 32);
}

//> run compare_and_swap 64 32
//> sum -> 32
kernel void compare_and_swap(volatile global float* sum) {
  uint old;
  do {
    old = as_uint(*sum);
  } while (atomic_cmpxchg((volatile global uint*)sum, old, as_uint(as_float(old) + 0.5f)) != old);
}

//> run c11 4 4
//> verdicts -> 1*4
//> cells = long 5*4
//> cells -> long 9*4
kernel void c11(global int* verdicts, global atomic_long* cells) {
  local atomic_float floats[4];
  local atomic_flag flags[4];
  int i = get_global_id(0);
  long expected = 4;
  EXPECT(!atomic_compare_exchange_strong(cells + i, &expected, 6) && expected == 5);
  EXPECT(atomic_compare_exchange_strong(cells + i, &expected, 6) && atomic_load(cells + i) == 6);
  EXPECT(atomic_fetch_min_explicit(cells + i, -1L << 40, memory_order_acq_rel, memory_scope_device) == 6);
  EXPECT(atomic_exchange(cells + i, 1) == -1L << 40);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
  atomic_store_explicit(cells + i, 9, memory_order_release);

  atomic_init(floats + i, 1.5f);
  EXPECT(atomic_exchange(floats + i, 2.5f) == 1.5f);
  atomic_store_explicit(floats + i, 3.5f, memory_order_relaxed, memory_scope_work_group);
  EXPECT(atomic_load(floats + i) == 3.5f);

  atomic_flag_clear(flags + i);
  EXPECT(!atomic_flag_test_and_set(flags + i) && atomic_flag_test_and_set(flags + i));
}

// Each work-group waits for the one before it.
//> run chained_groups 24 4
//> totals = int 1 0*6
//> totals -> int 1 2 4 8 16 32 64
kernel void chained_groups(global atomic_int* totals) {
  if (get_local_id(0) != 0) return;
  int before;
  while ((before = atomic_load_explicit(totals + get_group_id(0), memory_order_acquire)) == 0) {
  }
  atomic_store_explicit(totals + get_group_id(0) + 1, 2 * before, memory_order_release);
}

// Lanes take effect in rising order, so each but the third finds what it expects.
//> run swaps_in_turn 5 5
//> expected = 0 1 7 2 4
//> seen -> 0 1 2 2 4
//> cell = 0
//> cell -> 5
kernel void swaps_in_turn(global int* expected, global int* seen, global int* cell) {
  const int i = get_global_id(0);
  seen[i] = atomic_cmpxchg(cell, expected[i], i + 1);
}
