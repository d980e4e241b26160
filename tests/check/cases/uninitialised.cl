#include "case.h"

CASE(branch) {
  int found;
  if (GID % 2) found = 1;
  if (found) out[GID] = 1;  // [uninit]
}
CASE(branch_twin) {
  int found;
  if (GID % 2) found = 1;
  if (GID % 2 && found) out[GID] = 1;
}

CASE(address) {
  int index;
  out[index] = GID;  // [uninit]
}
CASE(address_twin) {
  int index;
  out[GID + (index & 0) + index * in[0]] = 1;
}

CASE(accumulator) {
  float sum;
  for (int i = 0; i < 4; i++) sum += in[i];
  out[GID] = sum;  // [uninit]
}
CASE(accumulator_twin) {
  float sum;
  for (int i = 0; i < 4; i++) sum = i == 0 ? 0.0f : sum + in[i];
  out[GID] = sum;
}

CASE(new_each_iteration) {
  for (int i = 0; i < 3; i++) {
    int value;
    if (i == 0) value = 5;
    out[GID] = value;  // [uninit]
  }
}
CASE(new_each_iteration_twin) {
  int value;
  for (int i = 0; i < 3; i++) {
    if (i == 0) value = 5;
    out[GID] = value;
  }
}

CASE(array_element) {
  int values[100];
  for (int i = 0; i < 99; i++) values[i] = i;
  out[GID] = values[GID % 100];  // [uninit]
}
CASE(array_element_twin) {
  int values[300], copy[300];
  for (int i = 0; i < 99; i++) values[i] = i;
  for (int i = 0; i < 300; i++) copy[i] = values[i];
  int sum = 0;
  for (int i = 0; i < GID % 99; i++) sum += copy[i];
  out[GID] = sum;
}

typedef struct {
  char tag;
  int value;
  int spare;
} Item;

CASE(member) {
  Item item;
  item.value = GID;
  Item copy = item;
  out[GID] = copy.spare;  // [uninit]
}
CASE(member_twin) {
  Item item;
  item.tag = 1;
  item.value = GID;
  ((local Item*)shared)[LID] = item;
  ((global Item*)out)[GID] = ((local Item*)shared)[LID];
}

CASE(member_in_global_memory) {
  global Item* items = (global Item*)out;
  Item item;
  item.value = GID;
  items[GID] = item;
  if (items[GID].spare) items[GID].value = 0;  // [uninit]
}
CASE(member_in_global_memory_twin) {
  global Item* items = (global Item*)fresh;
  items[GID].value = GID;
  Item item = items[GID];
  out[GID] = item.value;
}

CASE(component) {
  float4 v;
  v.xyz = (float3)(GID);
  out[GID] = dot(v, v);  // [uninit]
}
CASE(component_twin) {
  float4 v;
  v.xyz = (float3)(GID);
  float4 w = sin(v) * 2.0f + cross(v, v.yzxw);
  ((global float4*)out)[GID] = v;
  ((global float4*)out)[GID].x = w.x + dot(w.xyz, w.xyz);
}

CASE(calculated_vector) {
  float4 sum;
  sum.xy = 0.0f;
  sum += 1.0f;
  ((global float4*)out)[GID] = sum;  // [uninit]
}
CASE(calculated_vector_twin) {
  float3 sum;
  sum.x = sum.y = sum.z = 0.0f;
  ((global float3*)out)[GID] = sum + 1.0f;
}

CASE(one_byte) {
  union {
    int word;
    char bytes[4];
  } u;
  u.bytes[0] = u.bytes[1] = u.bytes[3] = 1;
  out[GID] = u.word;  // [uninit]
}
CASE(one_byte_twin) {
  union {
    int word;
    char bytes[4];
  } u;
  u.bytes[0] = u.bytes[1] = u.bytes[3] = 1;
  out[GID] = (u.word & 0xFFFF) + (u.word >> 24) + (short)u.word + (u.word != 0);
}

CASE(some_bits) {
  uint bits;
  for (int i = 0; i < in[31]; i++) bits = bits << 1 | in[i] & 1;
  out[GID] = bits;  // [uninit]
}
CASE(some_bits_twin) {
  uint bits;
  for (int i = 0; i < in[32]; i++) bits = bits << 1 | in[i] & 1;
  out[GID] = bits;
}

CASE(chosen_bits) {
  int unset;
  out[GID] = bitselect(unset, GID, ~in[1]);  // [uninit]
}
CASE(chosen_bits_twin) {
  int unset;
  out[GID] = bitselect(unset, GID, ~in[0]) + bitselect(GID, unset, in[0]);
}

CASE(local_memory) {
  if (LID < GROUP - 1) shared[LID] = GID;
  barrier(LOCAL);
  out[GID] = shared[GROUP - 1 - LID];  // [uninit]
}
CASE(local_memory_twin) {
  if (LID < GROUP - 1) shared[LID] = GID;
  barrier(LOCAL);
  int value = shared[GROUP - 1 - LID];
  out[GID] = select(0, value, LID > 0);
}

CASE(read_in_a_loop) {
  local int tile[GROUP];
  if (LID > 0 || GROUP_ID < 3) tile[LID] = GID;
  barrier(LOCAL);
  int sum = 0;
  for (int i = 0; i < GROUP; i++) sum += tile[i];
  out[GID] = sum;  // [uninit]
}
CASE(read_in_a_loop_twin) {
  local int tile[GROUP];
  int sum = 0;
  for (int round = 0; round < 2; round++) {
    if (LID % 2 == round) tile[LID] = GID;
    barrier(LOCAL);
    for (int i = 0; i < GROUP; i += 2 - round) sum += tile[i];
    barrier(LOCAL);
  }
  out[GID] = sum;
}

CASE(left_by_another_group) {
  local int total;
  if (GID == 0) total = 1;
  barrier(LOCAL);
  out[GID] = total;  // [uninit]
}
CASE(left_by_another_group_twin) {
  int total;
  if (LID == 0) total = 1;
  out[GID] = work_group_broadcast(total, 0);
}

CASE(local_counter) {
  local int count;
  atomic_inc(&count);
  barrier(LOCAL);
  out[GID] = count;  // [uninit]
}
CASE(local_counter_twin) {
  local int count;
  atomic_xchg(&count, 1);
  barrier(LOCAL);
  out[GID] = count;
}

CASE(global_memory) {
  out[GID] = fresh[GID] + 1;  // [uninit]
}
CASE(global_memory_twin) {
  int unused = fresh[GID];
  fresh[GID] = GID;
  barrier(GLOBAL);
  out[GID] = fresh[GID ^ 1] + 1;
}

CASE(global_counter) {
  atomic_add(fresh, 1);  // [uninit]
}
CASE(global_counter_twin) {
  if (LID == 0) fresh[GROUP_ID] = 0;
  barrier(GLOBAL);
  atomic_add(&fresh[GROUP_ID], 1);
}

void find(int key, int* position) {
  if (key % 7 != 0) *position = key;
}
CASE(result_parameter) {
  int position;
  find(GID, &position);
  out[GID] = position;  // [uninit]
}
CASE(result_parameter_twin) {
  int first, second;
  int* places[2] = {&first, &second};
  find(1, places[GID % 2]);
  out[GID] = GID % 2 ? second : first;
}

CASE(through_pointer_table) {
  int first, second;
  int* places[2] = {&first, &second};
  *places[GID % 2] = 1;
  out[GID] = first;  // [uninit]
}
CASE(through_pointer_table_twin) {
  float whole;
  int exponent;
  out[GID] = fract(GID * 0.3f, &whole) + whole + frexp(GID * 1.0f, &exponent) + exponent;
}

CASE(through_library) {
  float x;
  out[GID] = pow(x, 2.5f);  // [uninit]
}
int first_of(int a, int b) { return a; }
CASE(through_library_twin) {
  int unset;
  out[GID] = first_of(GID, unset);
}

CASE(through_subgroup) {
  int value;
  if (LANE != 3) value = 1;
  out[GID] = sub_group_reduce_add(value);  // [uninit]
}
CASE(through_subgroup_twin) {
  int value;
  if (LANE < 3) value = 1;
  int before = sub_group_scan_exclusive_add(value);
  out[GID] = sub_group_broadcast(value, 2) + (LANE <= 3 ? before : 0);
}

CASE(printed) {
  int value;
  if (GID == 0) printf("%d", value);  // [uninit]
}
CASE(printed_twin) {
  int value = 0;
  if (GID == 0) printf("%d", value);
}
