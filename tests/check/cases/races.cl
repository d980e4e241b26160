#include "case.h"

CASE(missing_barrier) {
  shared[LID] = GID;
  out[GID] = shared[GROUP - 1 - LID];  // [race]
}
CASE(missing_barrier_twin) {
  shared[LID] = GID;
  out[GID] = shared[LID];
  barrier(LOCAL);
  out[GID] += shared[GROUP - 1 - LID];
}

CASE(overwritten_while_read) {
  int sum = 0;
  for (int round = 0; round < 3; round++) {
    shared[LID] = round;
    barrier(LOCAL);
    sum += shared[(LID + 1) % GROUP];  // [race]
  }
  out[GID] = sum;
}
CASE(overwritten_while_read_twin) {
  int sum = 0;
  for (int round = 0; round < 3; round++) {
    shared[round % 2 * GROUP + LID] = round;
    barrier(LOCAL);
    sum += shared[round % 2 * GROUP + (LID + 1) % GROUP];
  }
  out[GID] = sum;
}

CASE(lanes_in_step) {
  shared[LID] = GID;
  out[GID] = shared[LID ^ 1];  // [race]
}
CASE(lanes_in_step_twin) {
  shared[LID] = GID;
  sub_group_barrier(LOCAL);
  out[GID] = shared[LID ^ 1];
}

CASE(unrolled_reduction) {
  volatile local int* sums = shared;
  sums[LID] = GID;
  barrier(LOCAL);
  if (LANE < 2) sums[LID] += sums[LID + 2];
  if (LANE < 1) out[GID] = sums[LID] + sums[LID + 1];  // [race]
}
CASE(unrolled_reduction_twin) {
  shared[LID] = GID;
  for (int step = LANES / 2; step > 0; step /= 2) {
    sub_group_barrier(LOCAL);
    if (LANE < step) shared[LID] += shared[LID + step];
  }
  if (LANE == 0) out[GID] = shared[LID];
}

CASE(barrier_too_narrow) {
  shared[LID] = GID;
  sub_group_barrier(LOCAL);
  out[GID] = shared[LID ^ 64];  // [race]
}
CASE(barrier_too_narrow_twin) {
  shared[LID] = GID;
  sub_group_barrier(LOCAL);
  int next = shared[LID ^ 3];
  sub_group_barrier(LOCAL);
  shared[LID] = next;
  barrier(LOCAL);
  out[GID] = shared[LID ^ 64];
}

CASE(scope_too_narrow) {
  out[GID] = GID;
  work_group_barrier(GLOBAL, memory_scope_sub_group);
  out[ITEMS + GID] = out[GID ^ 64];  // [race]
}
CASE(scope_too_narrow_twin) {
  out[GID] = GID;
  work_group_barrier(GLOBAL, memory_scope_sub_group);
  out[ITEMS + GID] = out[GID ^ 1];
}

CASE(local_fence_for_global) {
  out[GID] = GID;
  barrier(LOCAL);
  out[ITEMS + GID] = out[GID ^ 1];  // [race]
}
CASE(local_fence_for_global_twin) {
  out[GID] = GID;
  barrier(GLOBAL);
  barrier(LOCAL);
  out[ITEMS + GID] = out[GID ^ 1];
}

CASE(global_fence_for_local) {
  shared[LID] = GID;
  barrier(GLOBAL);
  out[GID] = shared[LID ^ 64];  // [race]
}
CASE(global_fence_for_local_twin) {
  shared[LID] = GID;
  barrier(GLOBAL | LOCAL);
  out[GID] = shared[LID ^ 64];
}

CASE(subgroup_fence_for_other_memory) {
  out[GID] = GID;
  sub_group_barrier(LOCAL);
  out[ITEMS + GID] = out[GID ^ 1];  // [race]
}
CASE(subgroup_fence_for_other_memory_twin) {
  out[GID] = GID;
  sub_group_barrier(GLOBAL);
  out[ITEMS + GID] = out[GID ^ 1];
}

CASE(fence_is_no_barrier) {
  shared[LID] = GID;
  mem_fence(LOCAL);
  out[GID] = shared[LID ^ 1];  // [race]
}
CASE(fence_is_no_barrier_twin) {
  out[GID] = GID;
  mem_fence(GLOBAL);
  barrier(LOCAL);
  out[ITEMS + GID] = out[GID ^ 64];
}

CASE(collective_is_no_barrier) {
  shared[LID] = GID;
  int sum = sub_group_reduce_add(LID);
  out[GID] = sum + shared[LID ^ 1];  // [race]
}
CASE(collective_is_no_barrier_twin) {
  int sum = work_group_reduce_add(LID) + work_group_scan_exclusive_max(LID);
  out[GID] = work_group_broadcast(sum, 5) + work_group_broadcast(sum, 77) + work_group_any(LID == 3);
}

CASE(between_groups) {
  out[GID] = GID;
  barrier(GLOBAL);
  out[ITEMS + GID] = out[(GID + 1) % ITEMS];  // [race]
}
CASE(between_groups_twin) {
  out[GID] = GID;
  barrier(GLOBAL);
  out[ITEMS + GID] = out[GROUP_ID * GROUP + (LID + 1) % GROUP];
}

CASE(one_result_for_all_groups) {
  if (LID == 0) out[0] = GROUP_ID + 1;  // [race]
}
CASE(one_result_for_all_groups_twin) {
  if (in[GID] % 3 == 0) out[0] = 1;
}

CASE(same_then_different) {
  out[GROUP_ID] = 1;
  if (LID == GROUP - 1) out[GROUP_ID] = 2;  // [race]
}
CASE(same_then_different_twin) {
  out[GROUP_ID] = 1;
  barrier(GLOBAL);
  if (LID == GROUP - 1) out[GROUP_ID] = 2;
}

CASE(read_without_writing_too) {
  local int size;
  if (LID != 5) size = in[GROUP_ID];
  out[GID] = size;  // [race]
}
CASE(read_without_writing_too_twin) {
  local int size;
  size = in[GROUP_ID];
  out[GID] = size;
}

CASE(plain_counter) {
  out[in[GID] % 16]++;  // [race]
}
CASE(plain_counter_twin) { atomic_inc(&out[in[GID] % 16]); }

CASE(atomic_and_plain) {
  atomic_inc(&out[0]);
  if (GID == ITEMS - 1) out[1] = out[0];  // [race]
}
CASE(atomic_and_plain_twin) {
  atomic_inc(&out[GROUP_ID]);
  barrier(GLOBAL);
  if (LID == GROUP - 1) out[4 + GROUP_ID] = out[GROUP_ID];
}

CASE(counter_cleared_late) {
  local int count;
  if (LID == 0) count = 0;
  atomic_inc(&count);  // [race]
  barrier(LOCAL);
  out[GID] = count;
}
CASE(counter_cleared_late_twin) {
  local int count;
  count = 0;
  barrier(LOCAL);
  atomic_inc(&count);
  barrier(LOCAL);
  out[GID] = count;
}

CASE(overlapping_sizes) {
  out[GID] = GID + 1;
  ((global char*)out)[4 * (GID ^ 1) + 3] = 9;  // [race]
}
CASE(overlapping_sizes_twin) {
  ((global char*)out)[GID] = GID;
  barrier(GLOBAL);
  if (LID % 4 == 0) out[GID / 4] += 1;
  barrier(GLOBAL);
  ((global char*)out)[GID ^ 1] += 1;
}

CASE(whole_vectors) {
  global int2* pairs = (global int2*)out;
  pairs[GID / 2] = (int2)(GID, GID);  // [race]
}
CASE(whole_vectors_twin) {
  global int2* pairs = (global int2*)out;
  if (GID % 2 == 0) pairs[GID / 2].x = GID;
  if (GID % 2 == 1) pairs[GID / 2].y = GID;
}

CASE(one_reader_writes) {
  if (LID == 0) shared[0] = 1;
  barrier(LOCAL);
  out[GID] = shared[0];
  sub_group_barrier(LOCAL);
  if (LID == GROUP - 1) shared[0] = 2;  // [race]
}
CASE(one_reader_writes_twin) {
  if (LID == 0) shared[0] = 1;
  barrier(LOCAL);
  if (LID < 8) out[GID] = shared[0];
  sub_group_barrier(LOCAL);
  if (LID == 7) shared[0] = 2;
}

void put(int* place, int value) { *place = value; }
int get(int* place) {
  return *place;  // [race] in through_calls
}
CASE(through_calls) {
  put(shared + LID, GID);
  out[GID] = get(shared + (LID ^ 1));
}
CASE(through_calls_twin) {
  int own;
  put(GID % 2 ? &own : (int*)shared + LID, GID);
  out[GID] = get(GID % 2 ? &own : (int*)shared + LID);
}

CASE(swapped_buffers) {
  local int *from = shared, *to = shared + GROUP;
  from[LID] = GID;
  barrier(LOCAL);
  for (int step = 1; step < GROUP; step *= 2) {
    int sum = from[LID] + (LID >= step ? from[LID - step] : 0);
    to[LID] = sum;  // [race]
    local int* old = from;
    from = to;
    to = old;
  }
}
CASE(swapped_buffers_twin) {
  local int other[GROUP];
  local int *from = shared, *to = other;
  from[LID] = GID;
  for (int step = 1; step < GROUP; step *= 2) {
    barrier(LOCAL);
    to[LID] = from[LID] + (LID >= step ? from[LID - step] : 0);
    local int* old = from;
    from = to;
    to = old;
  }
  out[GID] = from[LID];
}

global int last_group;
CASE(program_variable) {
  last_group = GROUP_ID;  // [race]
}
CASE(program_variable_twin) {
  if (GID == 5) last_group += 1;
}
