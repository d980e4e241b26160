// run: --groups 2 x=random:320 got=zeros:10240 want=zeros:10240 subgroup_size=0
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "lanes.glsl"

uint count_like_me(uint modulus) {
  uint count = 0;
  FOLD(count, 0, lanes, x_of(i) % modulus == own % modulus, count + 1)
  return count;
}

void main() {
  // Lanes that break see only the others that break in the same trip, and all meet again after the loop.
  uint leaving = 0;
  for (uint trip = 0; trip < 100; ++trip) {
    if (own % 4 == trip) {
      leaving = subgroupAdd(1u);
      break;
    }
  }
  check(leaving, count_like_me(4));
  check(subgroupAdd(1u), lanes);

  // Those that continue are back in time for the increment.
  uint met = 0;
  for (uint trip = 0; trip < 3; ++trip, met += subgroupAdd(1u)) {
    if (own % 3 == trip) continue;
    leaving += trip;
  }
  check(met, 3 * lanes);
}
