// run: --groups 2 x=random:320 got=zeros:10240 want=zeros:10240 subgroup_size=0
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "lanes.glsl"

#define CHECK(operation, start, term) \
  { uint r = start; FOLD(r, 0, lanes, is_on(i), term) check(operation, r); }

void main() {
  if (!is_on(lane)) return;
  CHECK(subgroupAdd(own), 0, r + x_of(i))
  CHECK(subgroupMul(own | 1), 1, r * (x_of(i) | 1))
  CHECK(subgroupMin(own), ~0u, min(r, x_of(i)))
  CHECK(uint(subgroupMax(int(own) - 50)), uint(-99), uint(max(int(r), int(x_of(i)) - 50)))
  CHECK(subgroupAnd(own | 48), ~0u, r & (x_of(i) | 48))
  CHECK(subgroupOr(own), 0, r | x_of(i))
  CHECK(subgroupXor(own), 0, r ^ x_of(i))
  CHECK(uint(subgroupAdd(vec2(own, 1)).x), 0, r + x_of(i))
  CHECK(uint(subgroupMax(float(own))), 0, max(r, x_of(i)))
}
