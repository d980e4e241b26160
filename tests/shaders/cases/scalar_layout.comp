// run: --groups 1 items=uchar:random:16 sums=zeros:16
#version 450
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
struct Item { uint8_t tag; u16vec3 counts; uvec3 corners[2]; uint8_t end; };
layout(binding = 0, scalar) readonly buffer In { Item items[]; };
layout(binding = 1, scalar) buffer Out { uvec3 sums[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  sums[i] = uvec3(items[i].counts) + items[i].corners[i % 2] + uint(items[i].tag) * uint(items[i].end);
}
