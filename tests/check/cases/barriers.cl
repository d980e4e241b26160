#include "case.h"

CASE(in_a_branch) {
  if (LID < GROUP / 2) barrier(LOCAL);  // [barrier]
}
CASE(in_a_branch_twin) {
  if (in[GID] / GROUP == 1) barrier(LOCAL);
}

CASE(early_return) {
  if (GID >= ITEMS - 1) return;
  barrier(LOCAL);  // [barrier]
}
CASE(early_return_twin) {
  if (GID >= ITEMS - GROUP) return;
  barrier(LOCAL);
  if (LID % 2) return;
  out[GID] = 1;
}

CASE(one_in_each_arm) {
  if (LID < 64) {
    barrier(LOCAL);
  } else {
    barrier(LOCAL);  // [barrier]
  }
}
CASE(one_in_each_arm_twin) {
  if (GROUP_ID % 2) {
    barrier(LOCAL);
  } else {
    barrier(LOCAL);
  }
}

CASE(uneven_loop) {
  for (int i = LID; i < 200; i += GROUP) barrier(LOCAL);  // [barrier]
}
CASE(uneven_loop_twin) {
  for (int i = LID; i < 256; i += GROUP) {
    for (int j = 0; j < LID % 3; j++) out[GID]++;
    barrier(LOCAL);
  }
}

CASE(different_iterations) {
  for (int i = 0; i < 2; i++) {
    if (i == LID % 2) barrier(LOCAL);  // [barrier]
  }
}
CASE(different_iterations_twin) {
  for (int i = 0; i < 4; i++) {
    if (i % 2 == GROUP_ID % 2) continue;
    barrier(LOCAL);
  }
}

CASE(subgroup_barrier) {
  if (LANE != 0) sub_group_barrier(LOCAL);  // [barrier]
}
CASE(subgroup_barrier_twin) {
  if (get_sub_group_id() != 0) sub_group_barrier(LOCAL);
}

CASE(group_collective) {
  if (LID > 0) out[GID] = work_group_reduce_add(1);  // [barrier]
}
CASE(group_collective_twin) {
  if (GROUP_ID > 0) out[GID] = work_group_reduce_add(1);
}

CASE(copy_with_own_arguments) {
  event_t done = async_work_group_copy(shared, in + LID, GROUP, 0);  // [barrier]
  wait_group_events(1, &done);
}
CASE(copy_with_own_arguments_twin) {
  event_t done = async_work_group_strided_copy(shared, in + GID - LID, GROUP, 2, 0);
  wait_group_events(1, &done);
  out[GID] = shared[GROUP - 1 - LID];
}

CASE(copy_by_some) {
  event_t done = 0;
  if (LID == 0) done = async_work_group_copy(shared, in, GROUP, 0);  // [barrier]
  wait_group_events(1, &done);                                       // [barrier]
}
CASE(copy_by_some_twin) {
  event_t done = async_work_group_copy(shared, in, GROUP, 0);
  if (GROUP_ID == 0) async_work_group_copy(shared + GROUP, in, 3, done);
  wait_group_events(1, &done);
  out[GID] = shared[GROUP_ID == 0 ? GROUP + 2 : 0];
}

CASE(copy_never_awaited) {
  async_work_group_copy(shared, in, GROUP, 0);  // [barrier]
}
CASE(copy_never_awaited_twin) {
  event_t done[2];
  done[0] = async_work_group_copy(shared, in, GROUP, 0);
  done[1] = async_work_group_copy(shared + GROUP, in, GROUP, 0);
  wait_group_events(2, done);
}

CASE(read_before_wait) {
  event_t done = async_work_group_copy(shared, in, GROUP, 0);
  barrier(LOCAL);
  out[GID] = shared[LID];  // [race]
  wait_group_events(1, &done);
}
CASE(read_before_wait_twin) {
  event_t done[2];
  done[0] = async_work_group_copy(shared, in, GROUP, 0);
  for (int round = 0; round < 4; round++) {
    int now = round % 2, next = 1 - now;
    if (round < 3) done[next] = async_work_group_copy(shared + next * GROUP, in + round, GROUP, 0);
    wait_group_events(1, &done[now]);
    out[GID] += shared[now * GROUP + (LID ^ 1)];
    barrier(LOCAL);
  }
}

CASE(copy_before_barrier) {
  shared[LID] = GID;
  event_t done = async_work_group_copy(out + GROUP_ID * GROUP, shared, GROUP, 0);  // [race]
  wait_group_events(1, &done);
}
CASE(copy_before_barrier_twin) {
  shared[LID] = GID;
  barrier(LOCAL);
  event_t done = async_work_group_copy(out + GROUP_ID * GROUP, shared, GROUP, 0);
  wait_group_events(1, &done);
  shared[LID] = out[GID ^ 1];
}
