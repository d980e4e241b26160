// run: --groups 1 longs=random:32:1:-4000000000000:4000000000000 doubles=random:32:1:1:9
// tolerance: 1e-12
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Longs { int64_t longs[]; };
layout(binding = 1) buffer Doubles { dvec4 doubles[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  int64_t n = longs[i];
  dvec4 d = doubles[i];
  longs[i] = abs(n) / 7 + (n >> 9) * 12345 + int64_t(unpackDouble2x32(d.x).y) + int64_t(d.y * 1024);
  doubles[i] = dvec4(length(d), (dmat2(d) * d.xy).y + double(n), fract(d.z) + sqrt(d.w),
                     packDouble2x32(uvec2(i, 0x40000000)) + mix(d.x, d.y, 0.25lf));
}
