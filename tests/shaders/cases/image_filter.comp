// run: --groups 2,2 source=random:7x8:1:0:255 target=zeros:7x8
// tolerance: 1e-5
#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0, rgba8) readonly uniform image2D source;
layout(binding = 1, rgba32f) writeonly uniform image2D target;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = imageSize(source);
  if (any(greaterThanEqual(at, size))) return;
  vec4 sum = vec4(0);
  for (int dx = -1; dx <= 1; ++dx) sum += imageLoad(source, clamp(at + ivec2(dx, -dx), ivec2(0), size - 1));
  imageStore(target, at, sum / 3);
}
