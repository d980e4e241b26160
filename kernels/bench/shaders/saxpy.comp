#version 450
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer Y { float y[]; };
layout(binding = 2) writeonly buffer Out { float sum[]; };
layout(push_constant) uniform Constants { float a; uint n; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < n) sum[i] = a * x[i] + y[i];
}
