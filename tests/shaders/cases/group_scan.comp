// run: --groups 2 x=random:320 got=zeros:10240 want=zeros:10240 subgroup_size=0
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "lanes.glsl"

shared uint totals[GROUP];

void main() {
  uint inclusive = subgroupInclusiveAdd(own);
  if (lane == lanes - 1) totals[gl_SubgroupID] = inclusive;
  barrier();
  for (uint earlier = 0; earlier < gl_SubgroupID; ++earlier) inclusive += totals[earlier];
  uint sum = 0;
  FOLD(sum, gl_WorkGroupID.x * GROUP, gl_GlobalInvocationID.x + 1, true, sum + x[i])
  check(inclusive, sum);
}
