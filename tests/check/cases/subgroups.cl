#include "case.h"

CASE(shuffle_from_inactive_lane) {
  if (LANE % 2 == 0) out[GID] = sub_group_shuffle_xor(GID, 1);  // [subgroup]
}
CASE(shuffle_from_inactive_lane_twin) {
  if (LANE % 2 == 0) out[GID] = sub_group_shuffle_xor(GID, 2);
}

CASE(shuffle_past_the_end) {
  int next = sub_group_shuffle_down(GID, 1);  // [subgroup]
  out[GID] = next;
}
CASE(shuffle_past_the_end_twin) {
  int sum = GID;
  for (int step = LANES / 2; step > 0; step /= 2) sum += sub_group_shuffle_down(sum, step);
  if (LANE == 0) out[GID] = sum;
}

CASE(shuffle_before_the_start) {
  float sum = GID;
  for (int step = 1; step < LANES; step *= 2) sum += sub_group_shuffle_up(sum, step);  // [subgroup]
  out[GID] = sum;
}
CASE(shuffle_before_the_start_twin) {
  float sum = GID;
  for (int step = 1; step < LANES; step *= 2) {
    float below = sub_group_shuffle_up(sum, step);
    sum += LANE >= step ? below : 0.0f;
  }
  out[GID] = sum;
}

CASE(poison_through_memory) {
  shared[LID] = sub_group_shuffle(GID, LANE + 1);  // [subgroup]
  barrier(LOCAL);
  if (shared[LID ^ 1] > 0) out[GID] = 1;
}
CASE(poison_through_memory_twin) {
  shared[LID] = sub_group_shuffle(GID, LANE + 1);
  barrier(LOCAL);
  if (shared[LID & ~1] > 0) out[GID] = 1;
}

CASE(broadcast_from_missing_lane) {
  out[GID] = sub_group_broadcast(GID, 64);  // [subgroup]
}
CASE(broadcast_from_missing_lane_twin) { out[GID] = sub_group_broadcast(GID, LANES - 1); }

CASE(broadcast_from_inactive_lane) {
  if (LANE > 0) out[GID] = sub_group_non_uniform_broadcast(GID, 0);  // [subgroup]
}
CASE(broadcast_from_inactive_lane_twin) {
  if (LANE > 0) out[GID] = sub_group_broadcast_first(GID);
}

CASE(broadcast_ids_differ) {
  out[GID] = sub_group_broadcast(GID, LANE % 2);  // [subgroup]
}
CASE(broadcast_ids_differ_twin) { out[GID] = sub_group_broadcast(GID, in[get_sub_group_id()] % LANES); }

CASE(non_uniform_broadcast_ids_differ) {
  out[GID] = sub_group_non_uniform_broadcast(GID, LANE % 2);  // [subgroup]
}
CASE(non_uniform_broadcast_ids_differ_twin) {
  if (LANE % 2) out[GID] = sub_group_non_uniform_broadcast(GID, LANE % 2);
}

CASE(group_broadcast_ids_differ) {
  int ignored = work_group_broadcast(1, LID / 64);  // [subgroup]
}
CASE(group_broadcast_ids_differ_twin) {
  for (int i = 0; i < 3; i++) out[GID] += work_group_broadcast(GID, GROUP_ID + i);
}

CASE(group_broadcast_from_missing_item) {
  out[GID] = work_group_broadcast(GID, GROUP);  // [subgroup]
}
CASE(group_broadcast_from_missing_item_twin) { out[GID] = work_group_broadcast(GID, GROUP - 1, 0); }

CASE(divergent_reduction) {
  if (LANE < 4) out[GID] = sub_group_reduce_add(GID);  // [subgroup]
}
CASE(divergent_reduction_twin) {
  if (LANE < 4) out[GID] = sub_group_non_uniform_reduce_add(GID);
  out[GID] += sub_group_reduce_add(GID);
}

CASE(vote_after_return) {
  if (GID == 5) return;
  out[GID] = sub_group_any(GID == 6);  // [subgroup]
}
CASE(vote_after_return_twin) {
  if (get_sub_group_id() == 1) return;
  out[GID] = sub_group_any(GID == 6) + sub_group_ballot(GID % 2).x;
}

CASE(scan_in_uneven_loop) {
  for (int i = LANE; i < 70; i += LANES) out[GID] += sub_group_scan_inclusive_add(i);  // [subgroup]
}
CASE(scan_in_uneven_loop_twin) {
  for (int i = LANE; sub_group_any(i < 70); i += LANES) out[GID] += sub_group_scan_inclusive_add(i);
}

CASE(cluster_too_large) {
  out[GID] = sub_group_clustered_reduce_add(GID, 128);  // [subgroup]
}
CASE(cluster_too_large_twin) {
  out[GID] = LANES >= 128 ? sub_group_clustered_reduce_add(GID, 128) : sub_group_clustered_reduce_add(GID, 8);
}

CASE(cluster_of_odd_size) {
  out[GID] = sub_group_clustered_reduce_max(GID, 3);  // [subgroup]
}
CASE(cluster_of_odd_size_twin) { out[GID] = sub_group_clustered_rotate(GID, 1, 4); }
