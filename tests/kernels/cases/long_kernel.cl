//> source only

#define FIVE(code) code code code code code
#define HUNDRED(code) FIVE(FIVE(code code code code))
#define STEP                                      \
  if (x & 1) {                                    \
    out[i] = x = x * 3 + 1;                       \
  } else {                                        \
    x = (x >> 1) + i;                             \
  }                                               \
  for (uint k = x % 3; k > 0; --k) x = x * 5 + k; \
  if (x % 251 == i) return;

// Long enough for the JIT to cut it into several functions, inside a loop and with lanes that return.
//> run long_kernel 8 8
//> trips = 2
//> out -> 738669063 3593078304 2593594536 2211826473 1263334398 2838751008 232195834 2578091104
kernel void long_kernel(global uint* out, int trips) {
  const uint i = get_global_id(0);
  uint x = i * 7 + 1;
  for (int trip = 0; trip < trips; ++trip) {
    HUNDRED(STEP)
  }
  out[i] = x;
}

// Followed term by term, this address has 2^100 of them.
//> run doubled_address 4 4
//> data = 1 2 3 4
//> out -> 1 3 6 10
kernel void doubled_address(global const int* data, global int* out) {
  const uint i = get_global_id(0);
  ulong x = 0;
  while (data[x] <= i) ++x;
  HUNDRED(x += x;)
  for (uint k = 0; k <= i; ++k) out[i] += data[x + k];
}
