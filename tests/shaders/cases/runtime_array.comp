// run: --groups 1 scale=3 count=0 data=iota:10
// expect: count=10
// expect: data=0,3,6,9,12,15,18,21,24,27
#version 450
layout(local_size_x = 4) in;
layout(set = 1, binding = 2) buffer Data { uint scale; uint count; uint data[]; };

void main() {
  for (uint i = gl_LocalInvocationIndex; i < data.length(); i += 4) data[i] *= scale;
  if (gl_LocalInvocationIndex == 0) count = data.length();
}
