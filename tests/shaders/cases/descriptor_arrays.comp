// run: --groups 1 parts[0]=1,2 parts[1]=3,4,5 0.0[2]=6,7,8,9 y=zeros:6
// expect: y=21,33,46,22,34,47
// not-on-lavapipe: it lacks indices of descriptors that differ between lanes
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer Part { int values[]; } parts[3];
layout(binding = 1) buffer Out { int y[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  y[i] = parts[nonuniformEXT(i % 3)].values[i / 3] + 10 * parts[nonuniformEXT(i % 3)].values.length();
}
