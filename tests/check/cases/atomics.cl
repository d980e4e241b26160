#include "case.h"

#define RELAXED memory_order_relaxed
#define ACQUIRE memory_order_acquire
#define RELEASE memory_order_release
#define BOTH memory_order_acq_rel
#define DEVICE memory_scope_device
#define WORK_GROUP memory_scope_work_group

void send(global int* out, global atomic_int* flags) { out[GROUP_ID] = 7; }

#define SIGNAL(order, scope) atomic_store_explicit(&flags[GROUP_ID], 1, order, scope)
#define AWAIT(order, scope) \
  while (atomic_load_explicit(&flags[GROUP_ID - 1], order, scope) == 0) continue
#define FENCE(memory, order, scope) atomic_work_item_fence(memory, order, scope)

CASE(relaxed_flag) {
  if (LID != 0) return;
  send(out, flags);
  SIGNAL(RELAXED, DEVICE);
  if (GROUP_ID == 0) return;
  AWAIT(ACQUIRE, DEVICE);
  out[4 + GROUP_ID] = out[GROUP_ID - 1];  // [race]
}
CASE(relaxed_flag_twin) {
  if (LID != 0) return;
  send(out, flags);
  SIGNAL(RELEASE, DEVICE);
  if (GROUP_ID == 0) return;
  AWAIT(ACQUIRE, DEVICE);
  out[4 + GROUP_ID] = out[GROUP_ID - 1];
}

CASE(never_acquired) {
  if (LID != 0) return;
  send(out, flags);
  SIGNAL(RELEASE, DEVICE);
  if (GROUP_ID == 0) return;
  AWAIT(RELAXED, DEVICE);
  out[4 + GROUP_ID] = out[GROUP_ID - 1];  // [race]
}
CASE(never_acquired_twin) {
  if (LID != 0) return;
  send(out, flags);
  FENCE(GLOBAL, RELEASE, DEVICE);
  SIGNAL(RELAXED, DEVICE);
  if (GROUP_ID == 0) return;
  AWAIT(RELAXED, DEVICE);
  FENCE(GLOBAL, ACQUIRE, DEVICE);
  out[4 + GROUP_ID] = out[GROUP_ID - 1];
}

CASE(fence_too_narrow) {
  if (LID != 0) return;
  send(out, flags);
  FENCE(GLOBAL, RELEASE, WORK_GROUP);
  SIGNAL(RELAXED, DEVICE);
  if (GROUP_ID == 0) return;
  AWAIT(ACQUIRE, DEVICE);
  out[4 + GROUP_ID] = out[GROUP_ID - 1];  // [race]
}
CASE(fence_too_narrow_twin) {
  if (LID == 0) {
    send(out, flags);
    FENCE(GLOBAL, RELEASE, WORK_GROUP);
    atomic_store_explicit(&flags[GROUP_ID], 1, RELAXED, WORK_GROUP);
  } else if (LID == GROUP - 1) {
    while (atomic_load_explicit(&flags[GROUP_ID], ACQUIRE, WORK_GROUP) == 0) continue;
    out[4 + GROUP_ID] = out[GROUP_ID];
  }
}

CASE(fence_for_other_memory) {
  if (LID != 0) return;
  send(out, flags);
  FENCE(LOCAL, RELEASE, DEVICE);
  SIGNAL(RELAXED, DEVICE);
  if (GROUP_ID == 0) return;
  AWAIT(ACQUIRE, DEVICE);
  out[4 + GROUP_ID] = out[GROUP_ID - 1];  // [race]
}
CASE(fence_for_other_memory_twin) {
  out[GID] = GID;
  work_group_barrier(GLOBAL, DEVICE);
  if (LID == 0) SIGNAL(RELAXED, DEVICE);
  if (GROUP_ID == 0) return;
  if (LID == 0) AWAIT(RELAXED, DEVICE);
  work_group_barrier(GLOBAL, DEVICE);
  out[ITEMS + GID] = out[GID - GROUP];
}

CASE(written_after_release) {
  if (LID != 0) return;
  SIGNAL(RELEASE, DEVICE);
  send(out, flags);
  if (GROUP_ID == 0) return;
  AWAIT(ACQUIRE, DEVICE);
  out[4 + GROUP_ID] = out[GROUP_ID - 1];  // [race]
}
CASE(written_after_release_twin) {
  if (LID != 0) return;
  if (GROUP_ID > 0) AWAIT(ACQUIRE, DEVICE);
  out[GROUP_ID + 1] = out[0] + out[GROUP_ID];
  out[0] += 1;
  SIGNAL(RELEASE, DEVICE);
}

CASE(last_group_sums) {
  local int is_last;
  out[GID] = GID;
  if (LID == 0) is_last = atomic_fetch_add_explicit(flags, 1, BOTH, DEVICE) == 3;
  barrier(LOCAL | GLOBAL);
  if (is_last) out[ITEMS + LID] = out[LID] + out[GROUP + LID];  // [race]
}
CASE(last_group_sums_twin) {
  local int is_last;
  out[GID] = GID;
  barrier(GLOBAL);
  if (LID == 0) is_last = atomic_fetch_add_explicit(flags, 1, BOTH, DEVICE) == 3;
  barrier(LOCAL | GLOBAL);
  if (is_last) out[ITEMS + LID] = out[LID] + out[GROUP + LID];
  if (is_last && LID == 1) atomic_init(flags, 0);
}

CASE(acquired_by_one_lane) {
  if (LID == 0) send(out, flags);
  if (LID == 0) SIGNAL(RELEASE, DEVICE);
  if (GROUP_ID == 0) return;
  if (LID == 0) AWAIT(ACQUIRE, DEVICE);
  barrier(LOCAL);
  out[4 + GID] = out[GROUP_ID - 1];  // [race]
}
CASE(acquired_by_one_lane_twin) {
  if (LID == 0) send(out, flags);
  if (LID == 0) SIGNAL(RELEASE, DEVICE);
  if (GROUP_ID == 0) return;
  if (LANE == 0) AWAIT(ACQUIRE, DEVICE);
  sub_group_barrier(GLOBAL);
  out[4 + GID] = out[GROUP_ID - 1];
}

CASE(relaxed_lock) {
  for (bool done = false; !done;) {
    if (atomic_exchange_explicit(flags, 1, RELAXED, DEVICE) != 0) continue;
    out[0] += 1;  // [race]
    atomic_store_explicit(flags, 0, RELAXED, DEVICE);
    done = true;
  }
}
CASE(relaxed_lock_twin) {
  for (bool done = false; !done;) {
    int free = 0;
    if (!atomic_compare_exchange_strong_explicit(flags, &free, 1, ACQUIRE, RELAXED, DEVICE)) continue;
    out[0] += 1;
    atomic_store_explicit(flags, 0, RELEASE, DEVICE);
    done = true;
  }
}

CASE(local_flag) {
  local atomic_int ready;
  if (LID == 0) atomic_init(&ready, 0);
  barrier(LOCAL);
  if (LID == GROUP - 1) {
    shared[0] = 5;
    atomic_store_explicit(&ready, 1, RELAXED, WORK_GROUP);
  } else if (LID == 0) {
    while (atomic_load_explicit(&ready, RELAXED, WORK_GROUP) == 0) continue;
    out[GID] = shared[0];  // [race]
  }
}
CASE(local_flag_twin) {
  local atomic_int ready;
  if (LID == 0) atomic_init(&ready, 0);
  barrier(LOCAL);
  if (LID == GROUP - 1) {
    shared[0] = 5;
    atomic_store(&ready, 1);
  } else if (LID == 0) {
    while (atomic_load(&ready) == 0) continue;
    out[GID] = shared[0];
  }
}

CASE(counter_of_narrow_scope) {
  atomic_fetch_add_explicit(flags, 1, RELAXED, WORK_GROUP);  // [race]
}
CASE(counter_of_narrow_scope_twin) {
  atomic_fetch_add_explicit(&flags[GROUP_ID], 1, RELAXED, WORK_GROUP);
  out[4 + atomic_inc(out)] = GID;
}

CASE(narrow_counter_cleared_late) {
  if (LID == 0) atomic_init(&flags[GROUP_ID], 0);
  atomic_fetch_add_explicit(&flags[GROUP_ID], 1, RELAXED, WORK_GROUP);  // [race]
}
CASE(narrow_counter_cleared_late_twin) {
  if (LID == 0) atomic_init(&flags[GROUP_ID], 0);
  barrier(GLOBAL);
  atomic_fetch_add_explicit(&flags[GROUP_ID], 1, RELAXED, WORK_GROUP);
}

CASE(volatile_flag) {
  volatile global int* flag = out;
  if (GID == 0) *flag = 1;
  if (GID == GROUP) out[1] = *flag;  // [race]
}
CASE(volatile_flag_twin) {
  if (GID == 0) atomic_xchg(out, 1);
  if (GID == GROUP) out[1] = atomic_or(out, 0);
}
