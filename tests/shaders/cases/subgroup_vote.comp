// run: --groups 2 x=random:320 got=zeros:10240 want=zeros:10240 subgroup_size=0
#version 450
#extension GL_KHR_shader_subgroup_vote : require
#include "lanes.glsl"

void main() {
  if (!is_on(lane)) return;
  bool any_small = false, all_large = true, same = true;
  FOLD(any_small, 0, lanes, is_on(i), any_small || x_of(i) < 5)
  FOLD(all_large, 0, lanes, is_on(i), all_large && x_of(i) > 8)
  FOLD(same, 0, lanes, is_on(i), same && x_of(i) / 95 == own / 95)
  check(uint(subgroupAny(own < 5)), uint(any_small));
  check(uint(subgroupAll(own > 8)), uint(all_large));
  check(uint(subgroupAllEqual(own / 95)), uint(same));
  check(uint(subgroupAllEqual(vec2(1, own / 95))), uint(same));
}
