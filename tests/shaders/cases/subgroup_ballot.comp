// run: --groups 2 x=random:320 got=zeros:10240 want=zeros:10240 subgroup_size=0
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#include "lanes.glsl"

void main() {
  uvec4 ballot = subgroupBallot(is_on(lane));
  uint word = 0, all = 0, before = 0, lowest = 999, highest = 0;
  FOLD(word, 0, lanes, is_on(i) && i / 32 == own % 4, word | 1u << i % 32)
  FOLD(all, 0, lanes, is_on(i), all + 1)
  FOLD(before, 0, lane, is_on(i), before + 1)
  FOLD(lowest, 0, lanes, is_on(i), min(lowest, i))
  FOLD(highest, 0, lanes, is_on(i), i)
  check(ballot[own % 4], word);
  check(subgroupBallotBitCount(ballot), all);
  check(subgroupBallotExclusiveBitCount(ballot), before);
  check(subgroupBallotInclusiveBitCount(ballot), before + uint(is_on(lane)));
  check(uint(subgroupInverseBallot(ballot)), uint(is_on(lane)));
  check(uint(subgroupBallotBitExtract(ballot, own % lanes)), uint(is_on(own % lanes)));
  check(subgroupBroadcast(own, 0), x_of(0));
  if (is_on(lane)) {
    check(subgroupBallotFindLSB(ballot), lowest);
    check(subgroupBallotFindMSB(ballot), highest);
    check(subgroupBroadcastFirst(own), x_of(lowest));
  }
}
