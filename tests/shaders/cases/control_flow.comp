// run: --groups 1 x=random:64 y=zeros:64
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uint x[]; };
layout(binding = 1) buffer Out { uint y[]; };

uint search(uint value) {
  for (uint a = 2; a < 9; ++a) {
    for (uint b = a;; ++b) {
      if (a * b == value) return 100 * a + b;
      if (a * b > value) break;
    }
  }
  return 0;
}

void main() {
  uint value = x[gl_LocalInvocationIndex], result = search(value);
  for (uint trip = 0; trip < 4; ++trip) {
    switch ((value + trip) % 7) {
      case 0: result += 1;
      default: result *= 3;
      case 5: result += 7; break;
      case 2: continue;
      case 3: if (value > 50 && search(trip + 6) != 0) break;
      case 6: result ^= value;
    }
    result += 1000;
  }
  y[gl_LocalInvocationIndex] = result;
}
