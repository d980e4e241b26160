// run: --groups 2 x=random:320 got=zeros:10240 want=zeros:10240 subgroup_size=0
#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#include "lanes.glsl"

void main() {
  check(subgroupShuffle(own, own % lanes), x_of(own % lanes));
  check(uint(subgroupShuffle(vec3(1, own, 2), lanes - 1 - lane).y), x_of(lanes - 1 - lane));
  check(uint(subgroupShuffle(is_on(lane), 0)), uint(is_on(0)));
  uint across = subgroupShuffleXor(own, 5), up = subgroupShuffleUp(own, 2), down = subgroupShuffleDown(own, 3);
  if ((lane ^ 5) < lanes) check(across, x_of(lane ^ 5));
  if (lane >= 2) check(up, x_of(lane - 2));
  if (lane + 3 < lanes) check(down, x_of(lane + 3));
}
