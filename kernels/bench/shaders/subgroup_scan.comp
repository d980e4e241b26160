#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(binding = 0) readonly buffer In { int values[]; };
layout(binding = 1) writeonly buffer Out { int sums[]; };
layout(push_constant) uniform Constants { uint n; };

shared int totals[gl_WorkGroupSize.x];

// The inclusive scan of each work-group's elements.
void main() {
  uint i = gl_GlobalInvocationID.x, lane = gl_SubgroupInvocationID, lanes = gl_SubgroupSize;
  int sum = subgroupInclusiveAdd(i < n ? values[i] : 0);
  if (lane == lanes - 1) totals[gl_SubgroupID] = sum;
  barrier();

  if (gl_SubgroupID == 0) {
    int carry = 0;
    for (uint base = 0; base < gl_NumSubgroups; base += lanes) {
      int total = base + lane < gl_NumSubgroups ? totals[base + lane] : 0;
      int before = carry + subgroupExclusiveAdd(total);
      if (base + lane < gl_NumSubgroups) totals[base + lane] = before;
      carry = subgroupShuffle(before + total, lanes - 1);
    }
  }
  barrier();
  if (i < n) sums[i] = totals[gl_SubgroupID] + sum;
}
