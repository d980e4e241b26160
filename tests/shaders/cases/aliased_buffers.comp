// run: --groups 1 floats=iota:8 y=zeros:2
// expect: y=6,23
#version 450
layout(local_size_x = 2) in;
layout(binding = 0) readonly buffer Floats { float floats[]; };
layout(binding = 0) readonly buffer Vectors { vec4 vectors[]; };
layout(binding = 1) buffer Out { float y[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  y[i] = dot(vectors[i], vec4(1)) + floats[i];
}
