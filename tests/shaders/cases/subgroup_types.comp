// run: --groups 2 x=random:320 got=zeros:10240 want=zeros:10240 subgroup_size=0
// not-on-lavapipe: it lacks shuffles and sums of 16-bit floats
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#include "lanes.glsl"

void main() {
  uint sum = 0, largest = 0;
  FOLD(sum, 0, lanes, true, sum + x_of(i))
  FOLD(largest, 0, lanes, true, max(largest, x_of(i)))
  check(uint(subgroupAdd(uint8_t(own))), sum % 256);
  check(uint(-subgroupMin(int16_t(-int(own)))), largest);
  check(uint(subgroupAdd(uint64_t(own) << 40) >> 40), sum);
  check(uint(subgroupAdd(double(own))), sum);
  check(uint(subgroupMax(float16_t(own))), largest);
  check(uint(subgroupShuffle(f16vec2(own), 0).y), x_of(0));
}
