#include "expect.h"

// Reads whose index has few bits, which the JIT answers from registers.

#define ENTRY(type, index) (type)((index) * 40503 + 77)
#define LOOK_UP(type, length, table)                                                  \
  local type table[length + 3];                                                       \
  for (uint k = i; k < length + 3; k += get_local_size(0)) table[k] = ENTRY(type, k); \
  barrier(CLK_LOCAL_MEM_FENCE);                                                       \
  EXPECT(table[hash & (length - 1)] == ENTRY(type, hash & (length - 1)));             \
  EXPECT((table + 3)[hash >> clz(length - 1)] == ENTRY(type, 3 + (hash >> clz(length - 1))))

//> run every_size 64 64
//> verdicts -> 1*64
kernel void every_size(global int* verdicts) {
  const uint i = get_global_id(0);
  const uint hash = (i + 1) * 2654435761u;
  LOOK_UP(uchar, 32, few_bytes);
  LOOK_UP(uchar, 1024, bytes);
  LOOK_UP(ushort, 256, shorts);
  LOOK_UP(float, 256, floats);
  LOOK_UP(ulong, 128, longs);
}
