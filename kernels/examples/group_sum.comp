#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require

// With -D LANES=32, it makes the assumption that a sweep is there to catch.
#ifndef LANES
#define LANES gl_SubgroupSize
#endif

layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Input { int values[]; };
layout(binding = 1) writeonly buffer Output { int sums[]; };
shared int partial[128];

void main() {
  uint i = gl_LocalInvocationIndex;
  int sum = subgroupAdd(values[gl_GlobalInvocationID.x]);
  if (i % LANES == 0) partial[i / LANES] = sum;
  barrier();
  if (i != 0) return;
  int total = 0;
  for (uint part = 0; part < 128 / LANES; ++part) total += partial[part];
  sums[gl_WorkGroupID.x] = total;
}
