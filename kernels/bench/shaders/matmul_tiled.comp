#version 450
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Constants { uint n; };

const uint TILE = 16;
shared float a_tile[TILE][TILE];
shared float b_tile[TILE][TILE];

void main() {
  uint tx = gl_LocalInvocationID.x, ty = gl_LocalInvocationID.y;
  uint col = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;

  float sum = 0.0;
  for (uint base = 0; base < n; base += TILE) {
    a_tile[ty][tx] = row < n && base + tx < n ? a[row * n + base + tx] : 0.0;
    b_tile[ty][tx] = col < n && base + ty < n ? b[(base + ty) * n + col] : 0.0;
    barrier();
    for (uint k = 0; k < TILE; k++) sum += a_tile[ty][k] * b_tile[k][tx];
    barrier();
  }
  if (row < n && col < n) c[row * n + col] = sum;
}
