// run: --groups 2 local_size_x=6 COPIES=3 GAIN=-2 NEGATES=true y=zeros:12
// expect: y=43,41,39,37,35,33,55,53,51,49,47,45
#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint COPIES = 1;
layout(constant_id = 2) const float GAIN = 1;
layout(constant_id = 3) const bool NEGATES = false;
layout(constant_id = 7) const int KEPT = 5;
const uint LENGTH = gl_WorkGroupSize.x * COPIES;
const int SIGN = NEGATES ? -1 : 1;
layout(binding = 0) buffer Out { float y[]; };
shared float tile[LENGTH];

void main() {
  tile[LENGTH - 1 - gl_LocalInvocationIndex] = gl_GlobalInvocationID.x;
  barrier();
  float mirrored = tile[LENGTH - gl_WorkGroupSize.x + gl_LocalInvocationIndex];
  y[gl_GlobalInvocationID.x] = mirrored * GAIN * SIGN + LENGTH + 3 * KEPT;
}
