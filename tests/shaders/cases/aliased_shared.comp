// run: --groups 1 y=zeros:4
// expect: y=1077936128,1073741824,1065353216,0
// not-on-lavapipe: it lacks blocks in shared memory
#version 450
#extension GL_EXT_shared_memory_block : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Out { uint y[]; };
shared Floats { float floats[4]; };
shared Words { uvec2 words[2]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  floats[3 - i] = i;
  barrier();
  y[i] = words[i / 2][i % 2];
}
