// run: --groups 2 x=random:320 got=zeros:10240 want=zeros:10240 subgroup_size=0
// not-on-lavapipe: it lacks clustered operations
#version 450
#extension GL_KHR_shader_subgroup_clustered : require
#include "lanes.glsl"

#define CHECK(operation, size, start, term) \
  if (size <= gl_SubgroupSize) { \
    uint r = start, first = lane - lane % size; \
    FOLD(r, first, min(first + size, lanes), is_on(i), term) \
    check(operation, r); \
  }

void main() {
  if (!is_on(lane)) return;
  CHECK(subgroupClusteredAdd(own, 1), 1, 0, r + x_of(i))
  CHECK(subgroupClusteredAdd(own, 4), 4, 0, r + x_of(i))
  CHECK(subgroupClusteredMax(own, 16), 16, 0, max(r, x_of(i)))
  CHECK(uint(subgroupClusteredXor(own > 50, 2)), 2, 0, r ^ uint(x_of(i) > 50))
  CHECK(uint(subgroupClusteredMin(float(own), 64)), 64, 999, min(r, x_of(i)))
}
