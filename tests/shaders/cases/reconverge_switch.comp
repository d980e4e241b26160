// run: --groups 2 x=random:320 got=zeros:10240 want=zeros:10240 subgroup_size=0
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "lanes.glsl"

uint count(uint first, uint last) {
  uint total = 0;
  FOLD(total, 0, lanes, x_of(i) % 5 >= first && x_of(i) % 5 <= last, total + 1)
  return total;
}

uint returns_early() {
  if (own % 5 == 0) return subgroupAdd(1u);
  return 1000 + subgroupAdd(1u);
}

void main() {
  switch (own % 5) {
    case 0: check(subgroupAdd(1u), count(0, 0)); break;
    case 1: check(subgroupAdd(2u), 2 * count(1, 1)); break;
    default: break;
  }
  check(subgroupAdd(1u), lanes);
  check(returns_early(), own % 5 == 0 ? count(0, 0) : 1000 + count(1, 4));
  check(subgroupAdd(1u), lanes);
}
