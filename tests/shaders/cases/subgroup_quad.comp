// run: --groups 2 x=random:320 got=zeros:10240 want=zeros:10240 subgroup_size=0
#version 450
#extension GL_KHR_shader_subgroup_quad : require
#include "lanes.glsl"

void main() {
  check(own, x_of(lane));
  if (gl_SubgroupSize < 4) return;
  check(subgroupQuadBroadcast(own, 2), x_of(lane / 4 * 4 + 2));
  check(subgroupQuadSwapHorizontal(own), x_of(lane ^ 1));
  check(subgroupQuadSwapVertical(own), x_of(lane ^ 2));
  check(uint(subgroupQuadSwapDiagonal(vec2(own)).y), x_of(lane ^ 3));
}
