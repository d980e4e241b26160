// run: --groups 1 x=random:64:1:0:4294967295 y=zeros:768
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uvec2 x[]; };
layout(binding = 1) buffer Out { uvec2 y[]; };

void main() {
  uint i = gl_LocalInvocationIndex, n = 12 * i;
  uvec2 a = i < 2 ? uvec2(-i) : x[i] >> i % 32 * (i / 32), b = x[63 - i];
  ivec2 s = ivec2(a), t = ivec2(b);
  uvec2 high, low;
  y[n++] = uvec2(findLSB(a) + 100 * findMSB(a) + 10000 * findMSB(s));
  y[n++] = bitCount(a) + bitfieldReverse(b);
  y[n++] = bitfieldExtract(a, int(i % 16), int(i % 17)) ^ uvec2(bitfieldExtract(s, 3, int(i % 29)));
  y[n++] = bitfieldInsert(a, b, int(i % 8), int(i % 25));
  y[n++] = uaddCarry(a, b, high) ^ usubBorrow(a, b, low);
  y[n++] = 2 * high + low;
  umulExtended(a, b, high, low);
  y[n++] = high ^ low;
  imulExtended(s, t, s, t);
  y[n++] = uvec2(s ^ t);
  y[n++] = uvec2(abs(s / 3) * sign(t) + (t >> 5));
  y[n++] = min(a, b) ^ clamp(a, 1000u, 1u << 31) ^ uvec2(max(s, t) + clamp(t, -99999, 99999));
  y[n++] = a / (b % 1000 + 1);
  y[n++] = uvec2(any(lessThan(a, b)), all(not(equal(a, b))));
}
