// run: --groups 3,2 a=iota:16x24 b=zeros:24x16
#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer In { int a[]; };
layout(binding = 1) writeonly buffer Out { int b[]; };
shared int tile[8][9];

void main() {
  uvec2 local = gl_LocalInvocationID.xy, corner = 8 * gl_WorkGroupID.xy;
  tile[local.y][local.x] = a[(corner.y + local.y) * 24 + corner.x + local.x];
  memoryBarrierShared();
  barrier();
  b[(corner.x + local.y) * 16 + corner.y + local.x] = tile[local.x][local.y];
}
