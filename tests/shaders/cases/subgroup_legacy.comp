// run: --groups 2 x=random:320 got=zeros:10240 want=zeros:10240 subgroup_size=0
#version 450
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_shader_group_vote : require
#extension GL_ARB_gpu_shader_int64 : require
#include "lanes.glsl"

void main() {
  uint low = 0, small = 0;
  FOLD(low, 0, min(lanes, 32), is_on(i), low | 1u << i)
  FOLD(small, 0, lanes, x_of(i) < 5, 1)
  check(uint(ballotARB(is_on(lane))), low);
  check(readFirstInvocationARB(own), x_of(0));
  check(readInvocationARB(own, lanes - 1), x_of(lanes - 1));
  check(uint(anyInvocationARB(own < 5)), small);
  check(uint(allInvocationsARB(own >= 5)), 1 - small);
  check(uint(allInvocationsEqualARB(own < 1000)), 1);
  check(gl_SubGroupInvocationARB, lane);
}
