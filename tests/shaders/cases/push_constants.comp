// run: --groups 1 n=6 gain=0.5 weights=1,2,3,4 shift=10,20 y=zeros:8
// expect: y=10.5,21,11.5,22,10.5,21,0,0
#version 450
layout(local_size_x = 8) in;
layout(push_constant) uniform Constants { uint n; float gain; float weights[4]; layout(offset = 32) vec2 shift; } pc;
layout(binding = 0) buffer Out { float y[]; };

float weighted(uint i) { return pc.gain * pc.weights[i % 4]; }

void main() {
  uint i = gl_LocalInvocationIndex;
  if (i < pc.n) y[i] = weighted(i) + pc.shift[i % 2];
}
