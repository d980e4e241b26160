// run: --groups 2 x=random:320 got=zeros:10240 want=zeros:10240 subgroup_size=0
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "lanes.glsl"

#define CHECK(operation, end, start, term) \
  { uint r = start; FOLD(r, 0, end, is_on(i), term) check(operation, r); }

void main() {
  if (!is_on(lane)) return;
  CHECK(subgroupInclusiveAdd(own), lane + 1, 0, r + x_of(i))
  CHECK(subgroupExclusiveAdd(own), lane, 0, r + x_of(i))
  CHECK(subgroupExclusiveMul(own | 1), lane, 1, r * (x_of(i) | 1))
  CHECK(subgroupExclusiveMin(own), lane, ~0u, min(r, x_of(i)))
  CHECK(subgroupInclusiveMax(own), lane + 1, 0, max(r, x_of(i)))
  CHECK(subgroupInclusiveXor(own), lane + 1, 0, r ^ x_of(i))
  CHECK(uint(subgroupExclusiveAdd(float(own))), lane, 0, r + x_of(i))
  CHECK(uint(min(subgroupExclusiveMin(float(own)), 1000)), lane, 1000, min(r, x_of(i)))
}
