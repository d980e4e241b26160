#include "case.h"

CASE(read_past_end) {
  out[GID] = in[4 * GID + 4];  // [bounds]
}
CASE(read_past_end_twin) {
  global int* end = in + 4 * ITEMS;
  out[GID] = end[-1 - GID];
}

CASE(write_before_start) {
  out[GID - 1] = 1;  // [bounds]
}
CASE(write_before_start_twin) {
  global int* before = out - 1;
  before[GID + 1] = 1;
}

CASE(unused_read) {
  int ignored = in[4 * ITEMS + GID];  // [bounds]
}
CASE(unused_read_twin) { int guarded = GID < 0 ? in[4 * ITEMS + GID] : 0; }

CASE(repeated_read) {
  int a = in[GID - 1];  // [bounds]
  int b = in[GID - 1];  // [bounds]
  out[GID] = a + b;
}
CASE(repeated_read_twin) { out[GID] = GID > 0 && in[GID - 1] == in[GID - 1]; }

CASE(local_overrun) {
  local int tile[GROUP];
  tile[LID + 1] = LID;  // [bounds]
}
CASE(local_overrun_twin) {
  local int tile[GROUP + 1];
  tile[LID + 1] = LID;
}

CASE(private_overrun) {
  int values[4] = {0};
  for (int i = 0; i <= 4; i++) values[i] = i;  // [bounds]
  out[GID] = values[2];
}
CASE(private_overrun_twin) {
  int values[4];
  for (int* p = values; p != values + 4; p++) *p = GID;
  out[GID] = values[GID % 4];
}

CASE(misaligned_word) {
  out[GID] = *(global int*)((global char*)in + GID);  // [bounds]
}
typedef struct __attribute__((packed)) {
  char tag;
  int value;
} Packed;
CASE(misaligned_word_twin) { out[GID] = ((global Packed*)in)[GID].value; }

CASE(misaligned_vector) {
  int4 four = *(global int4*)(in + GID);  // [bounds]
  out[GID] = four.x + four.w;
}
CASE(misaligned_vector_twin) {
  int4 four = vload4(0, in + GID);
  out[GID] = four.x + four.w + *(global int*)((global char*)in + in[GID] * 4);
}

CASE(misaligned_private) {
  int words[4] = {1, 2, 3, 4};
  out[GID] = *(short*)((char*)words + GID % 8);  // [bounds]
}
CASE(misaligned_private_twin) {
  int words[4] = {1, 2, 3, 4};
  out[GID] = *(short*)((char*)words + in[GID % 8 * 2]);
}

CASE(write_to_read_only) {
  in[GID] = GID;  // [bounds]
}
CASE(write_to_read_only_twin) {
  global int* target = GID < ITEMS ? out : in;
  target[GID] = in[GID];
}

CASE(read_of_write_only) {
  sink[GID] += 1;  // [bounds]
}
CASE(read_of_write_only_twin) { ((global int4*)sink)[GID].y = 1; }

constant int table[4] = {1, 2, 3, 4};
CASE(constant_overrun) {
  out[GID] = table[GID % 5];  // [bounds]
}
CASE(constant_overrun_twin) { out[GID] = table[GID % 4]; }
