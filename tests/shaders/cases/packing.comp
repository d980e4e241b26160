// run: --groups 1 x=random:64:1:-1.2:1.2 words=zeros:64 y=zeros:256
// tolerance: 1e-6
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { vec4 x[]; };
layout(binding = 1) buffer Words { uvec4 words[]; };
layout(binding = 2) buffer Out { vec4 y[]; };

void main() {
  uint i = gl_LocalInvocationIndex, bits = i * 0x9E3779B9u ^ 0x80008080u;
  words[i] = uvec4(packUnorm4x8(x[i]), packSnorm4x8(x[i]), packUnorm2x16(x[i].xy), packSnorm2x16(x[i].zw));
  y[4 * i] = unpackUnorm4x8(bits);
  y[4 * i + 1] = unpackSnorm4x8(bits);
  y[4 * i + 2] = vec4(unpackUnorm2x16(bits), unpackSnorm2x16(bits));
  y[4 * i + 3] = vec4(unpackHalf2x16(bits & 0xBFFFBFFFu), unpackHalf2x16(packHalf2x16(floor(x[i].xy * 512) / 8)));
}
