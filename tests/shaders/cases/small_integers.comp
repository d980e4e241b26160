// run: --groups 1 bytes=random:32:1:-128:127 shorts=random:32:1:0:65535 step=-3
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Bytes { i8vec4 bytes[]; };
layout(binding = 1) buffer Shorts { uint16_t shorts[]; };
layout(push_constant) uniform Constants { int16_t step; };

void main() {
  uint i = gl_LocalInvocationIndex;
  i8vec4 b = bytes[i];
  bytes[i] = max(b.wzyx * int8_t(3), b >> 2) + i8vec4(unpack8(uint(shorts[i]) * 70001u));
  shorts[i] = shorts[i] * uint16_t(step) + uint16_t(b.x) + pack16(u8vec2(b.yz));
}
