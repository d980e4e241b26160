#version 450
layout(local_size_x_id = 0, local_size_y_id = 1) in;
// A body's w is its mass. n is a multiple of the work-group size.
layout(binding = 0) readonly buffer Bodies { vec4 bodies[]; };
layout(binding = 1) writeonly buffer Accelerations { vec4 accelerations[]; };
layout(push_constant) uniform Constants { float softening; uint n; };

shared vec4 tile[gl_WorkGroupSize.x];

void main() {
  uint lid = gl_LocalInvocationID.x;
  vec3 position = bodies[gl_GlobalInvocationID.x].xyz;
  vec3 acceleration = vec3(0.0);
  for (uint base = 0; base < n; base += gl_WorkGroupSize.x) {
    tile[lid] = bodies[base + lid];
    barrier();
    for (uint j = 0; j < gl_WorkGroupSize.x; j++) {
      vec3 offset = tile[j].xyz - position;
      float inverse = inversesqrt(dot(offset, offset) + softening);
      acceleration += offset * (tile[j].w * inverse * inverse * inverse);
    }
    barrier();
  }
  accelerations[gl_GlobalInvocationID.x] = vec4(acceleration, 0.0);
}
