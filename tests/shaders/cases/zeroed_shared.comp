// run: --groups 3 sums=zeros:3
// expect: sums=10,10,10
#version 450
#extension GL_EXT_null_initializer : require
layout(local_size_x = 10) in;
layout(binding = 0) buffer Out { uint sums[]; };
shared uint counts[37] = {};

void main() {
  atomicAdd(counts[gl_LocalInvocationIndex * 4], 1);
  barrier();
  if (gl_LocalInvocationIndex != 0) return;
  for (uint i = 0; i < 37; ++i) sums[gl_WorkGroupID.x] += counts[i];
}
