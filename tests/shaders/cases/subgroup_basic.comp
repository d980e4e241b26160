// run: --groups 2 x=random:320 got=zeros:10240 want=zeros:10240 subgroup_size=0
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#include "lanes.glsl"

uint bits_between(uint word, uint first, uint end) {
  uint bits = 0;
  FOLD(bits, first, end, i / 32 == word, bits | 1u << i % 32)
  return bits;
}

void main() {
  check(gl_SubgroupInvocationID, lane);
  check(gl_SubgroupID, gl_LocalInvocationIndex / gl_SubgroupSize);
  check(gl_NumSubgroups, (GROUP + gl_SubgroupSize - 1) / gl_SubgroupSize);
  uint word = own % 4;
  check(gl_SubgroupEqMask[word], bits_between(word, lane, lane + 1));
  check(gl_SubgroupLtMask[word], bits_between(word, 0, lane));
  check(gl_SubgroupLeMask[word], bits_between(word, 0, lane + 1));
  check(gl_SubgroupGtMask[word], bits_between(word, lane + 1, gl_SubgroupSize));
  check(gl_SubgroupGeMask[word], bits_between(word, lane, gl_SubgroupSize));
  if (is_on(lane)) {
    uint before = 0;
    FOLD(before, 0, lane, is_on(i), 1)
    check(uint(subgroupElect()), 1 - before);
  }
}
