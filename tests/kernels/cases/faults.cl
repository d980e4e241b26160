//> source only

//> run global_memory 8 8
//> in = 1 2 3 4 5 6
//> out -> 1 2 3 4 5 6 0
kernel void global_memory(global const int* in, global int* out) {
  //> reports read at byte 24 of argument 'in' (24 bytes), by work-item (6)
  int value = in[get_global_id(0)];
  //> fails write at byte 28 of argument 'out' (28 bytes), by work-item (7)
  out[get_global_id(0)] = value;
}

//> run far_and_wrapping 4 4
//> data = 1 2 3 4
//> data -> 1 2 3 4
//> out -> 0 0 0 1
kernel void far_and_wrapping(global int* data, global int* out) {
  int i = get_global_id(0);
  //> reports read at byte -12
  out[i] = data[i - 3];
  //> fails write at byte 8589934584
  data[INT_MAX - 1 + i] = 9;
  //> fails write at byte 1099511627776
  data[(1L << 38) * (i + 1)] = 9;
}

//> run part_of_a_vector 2 2
//> data = 1 2 3 4 5 6
//> data -> 4 3 2 1 0 0
kernel void part_of_a_vector(global int* data) {
  global int4* vectors = (global int4*)data + get_global_id(0);
  //> reports read at byte 24
  int4 value = *vectors;
  //> fails write at byte 24
  *vectors = value.wzyx;
}

//> run local_memory 6 6
//> more = 16
//> out -> 2 4 6 8 0 0
kernel void local_memory(local int* more, global int* out) {
  local int own[4];
  int i = get_local_id(0);
  //> fails write at byte 16 of local variable
  own[i] = i + 1;
  //> fails write at byte 16 of argument 'more'
  more[i] = i + 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  //> reports read at byte 16
  for (local int* from = own; from != NULL; from = from == own ? more : NULL) out[i] += from[i];
}

constant int table[3] = {7, 8, 9};

//> run constant_memory 4 4
//> out -> 7 8 9 0
//> reports read at byte 12 of variable
kernel void constant_memory(global int* out) { out[get_global_id(0)] = table[get_global_id(0)]; }

//> run private_memory 4 4
//> at = 1 3 4 -1
//> out -> 59 59 50 50
kernel void private_memory(global const int* at, global int* out) {
  int i = get_global_id(0);
  int first[4] = {i, i, i, i}, second[4] = {50, 50, 50, 50 + i / 8};
  //> fails write at byte 16 of a private variable (16 bytes), by work-item (2)
  first[at[i]] = 9;
  //> reports read at byte 16 of a private variable
  out[i] = first[at[i]] + second[at[i] & 3];
}

//> run loaded_pointers 3 3
//> a = 1 2
//> b = 3 4
//> out -> 2 4 6
kernel void loaded_pointers(global int* a, global int* b, global int* out) {
  int i = get_global_id(0);
  int own[2] = {5, 6};
  generic int* choices[3] = {a, b, own};
  out[i] = choices[i][1];
  //> reports read at byte 8 of argument 'a'
  out[i] += choices[i][2];
  //> fails write at byte 12 of argument 'a'
  choices[i][3] = 1;
}

//> run made_from_integers 2 2
//> data = 1 2
//> data -> 1 2
//> out -> 1 2
kernel void made_from_integers(global int* data, global int* out) {
  int i = get_global_id(0);
  out[i] = *(global int*)(((ulong)data ^ out[i]) + 4 * i);
  //> fails no live allocation
  *(global int*)(0x7000000000UL + 4 * i) = 1;
  //> reports null pointer
  out[i] += ((global int*)NULL)[i];
  //> fails atomic at byte 8
  out[i] += atomic_inc(data + 2 + i);
}

//> run division 3 3
//> a = 7 -2147483648 -5
//> b = 0 -1 0
//> out -> -1 7 -1 -2147483648 0 0 -1 -5 -1
kernel void division(global const int* a, global const int* b, global int* out) {
  int i = get_global_id(0);
  vstore3((int3)(a[i] / b[i], a[i] % b[i], (ulong)a[i] / (ulong)b[i]), i, out);
}

//> run returned_items_have_arrived 200 200
//> out -> 70*70 0*130
kernel void returned_items_have_arrived(global int* out) {
  local int count;
  int i = get_local_id(0);
  if (i == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i >= 70) return;
  atomic_inc(&count);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = count;
}

//> run skipped_barriers 6 6
//> out -> 0 1 2 3 4 5
kernel void skipped_barriers(global int* out) {
  int passed = 0;
  for (; passed < get_local_id(0); passed++) barrier(CLK_LOCAL_MEM_FENCE);
  out[get_local_id(0)] = passed;
}

//> run different_barriers 64 64
//> out -> 0*64
kernel void different_barriers(global int* out) {
  if (get_local_id(0) < 40)
    barrier(CLK_LOCAL_MEM_FENCE);
  else
    //> fails barrier can never complete
    barrier(CLK_GLOBAL_MEM_FENCE);
  out[get_local_id(0)] = 1;
}

// The index could reach past the buffer, and in one work-item it does.
//> run short_table 4 4
//> table = 10 11 12 13 14 15
//> picks = 3 0 200 1
//> out -> 15 12 0 13
kernel void short_table(global int* table, global uchar* picks, global int* out) {
  const uint i = get_global_id(0);
  //> reports table
  out[i] = (table + 2)[picks[i]];
}
